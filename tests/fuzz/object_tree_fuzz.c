/* The packed object tree and changes to it. A change that fails leaves the tree as it was, and whatever tree results
 * can be packed and read again. */
#include "mission_samples.h"

#include "mission/mis_writer.h"
#include "mission/mission_change.h"

#include <string.h>
#include <zstd.h>

/* A fuzzer cannot steer what is inside a zstd frame, so the second form has it packed here. */
enum { FORM_PACKED, FORM_PLAIN, FORM_CHANGES, FORM_COUNT };

/* Far below the real limit, so that an allocation that ignores it shows. */
#define MAX_WEIGHT (4 * MIB)

static mission *read_sample(void) {
    return mission_samples_read(bytes_of_text(mission_samples[0]), false);
}

static mission *unpack_plain(bytes plain) {
    size_t room = ZSTD_compressBound(plain.size);
    uint8_t *packed = memory_alloc(room, 1);
    mission *tree = mission_unpack((bytes){packed, ZSTD_compress(packed, room, plain.data, plain.size, 1)});
    free(packed);
    return tree;
}

static bool apply_changes(bytes changes, mission *tree) {
    wire_reader in = wire_open(changes);
    bool all_apply = true;
    do {
        mission_change change = mission_change_read(&in);
        if (in.failed) return false;
        mission *before = mission_copy(tree);
        if (mission_change_apply(&change, tree) != STATUS_OK) {
            mission_samples_require_same(before, tree);
            all_apply = false;
        }
        mission_destroy(before);
    } while (wire_has_more(&in));
    return all_apply;
}

static size_t count_entries(const mission *tree) {
    size_t count = tree->by_id.count;
    for (const object *each = mission_next(&tree->top); each; each = mission_next(each)) {
        for (size_t i = 0; i < each->fields.count; i++) count += !each->fields.items[i].derived;
    }
    return count;
}

/* `export mission` writes what a server sent. If that file is read at all, it must hold just those objects and fields.
 */
static void require_no_script_in_file(const mission *tree) {
    buffer text = {0};
    mis_write(tree, &text);
    mission *again = mission_samples_read(buffer_bytes(&text), true);
    REQUIRE(!again || count_entries(again) == count_entries(tree));
    mission_destroy(again);
    buffer_free(&text);
}

static bool run(bytes input) {
    unsigned form = fuzz_choose(&input, FORM_COUNT);
    mission *tree = form == FORM_PACKED  ? mission_unpack_within(input, MAX_WEIGHT)
                    : form == FORM_PLAIN ? unpack_plain(input)
                                         : read_sample();
    if (!tree) return false;
    REQUIRE(tree->weight <= MAX_WEIGHT);
    bool is_accepted = form != FORM_CHANGES || apply_changes(input, tree);
    mission_samples_use(tree);
    if (mis_can_write(tree)) require_no_script_in_file(tree);
    mission_destroy(tree);
    return is_accepted;
}

static void add_changes(const mission *tree, fuzz_seeds *out) {
    const object *peak = mission_find(tree, "Peak"), *rock = mission_find(tree, "Rock");
    buffer seed = {0}, content = {0};
    mission *other = mission_create();
    object_set_field(mission_add(other, &other->top, 40, "TerrainStamp", "Added"), "generator", "hills");
    object_write(&content, mission_get(other, 40));
    const mission_change changes[] = {
        {CHANGE_FIELD, peak->id, "file", .after = {"a.tif", {{1, 2, 3}}, .derived = true}},
        {CHANGE_FIELD, peak->id, "blend", .before.text = "add"},
        {CHANGE_FIELD, mission_find(tree, "Way")->id, "points", .before.text = " 10.5 -3 - 4 bridge",
         .after.text = " 9 1; 12 2", .is_part = true, .part_at = strlen("0 0 5;")},
        {CHANGE_INSERT, 40, .to = tree_place_of(peak), .content = buffer_bytes(&content)},
        {CHANGE_MOVE, peak->id, .from = tree_place_of(peak), .to = {rock->parent->id, rock->id}},
        {CHANGE_REMOVE, peak->parent->id, .from = tree_place_of(peak->parent)}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        wire_write_unsigned(&seed, FORM_CHANGES);
        mission_change_write(&seed, &changes[i]);
        fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    }
    wire_write_unsigned(&seed, FORM_CHANGES);
    for (size_t i = 0; i < COUNT_OF(changes); i++) mission_change_write(&seed, &changes[i]);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    mission_destroy(other);
    buffer_free(&content);
}

static void add_tree(const mission *tree, fuzz_seeds *out) {
    buffer packed = {0}, plain = {0};
    wire_write_unsigned(&packed, FORM_PACKED);
    mission_pack(tree, &packed);
    size_t size = (size_t)ZSTD_getFrameContentSize(packed.data + 1, packed.size - 1);
    wire_write_unsigned(&plain, FORM_PLAIN);
    REQUIRE(ZSTD_decompress(buffer_extend(&plain, size), size, packed.data + 1, packed.size - 1) == size);
    fuzz_add_seed(out, &packed, CUTS_ARE_REFUSED);
    fuzz_add_seed(out, &plain, CUTS_ARE_REFUSED);
}

static void make_seeds(fuzz_seeds *out) {
    mission *tree = read_sample();
    add_tree(tree, out);
    add_changes(tree, out);
    while (tree->by_id.count < MISSION_COLUMNS_FROM) mission_add(tree, &tree->top, 0, "A", "");
    add_tree(tree, out);
    mission_destroy(tree);
}

const fuzz_target object_tree_fuzz = {run, make_seeds, mission_samples_list_words, .max_input_bytes = 4 * KIB};

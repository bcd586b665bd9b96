/* The merge, through the reload that a world makes when it is opened. */
#include "mission/mis_reader.h"
#include "mission/mis_writer.h"
#include "mission/mission_match.h"

#include "support/worlds.h"

static const char *written(const mission *tree) {
    buffer text = {0};
    mis_write(tree, &text);
    const char *kept = text_of("%s", buffer_text(&text));
    buffer_free(&text);
    return kept;
}

static object *pick(uint64_t *seed, mission *tree) {
    object *each = mission_next(&tree->top);
    for (uint32_t steps = random_below(seed, (uint32_t)tree->by_id.count); steps > 0; steps--)
        each = mission_next(each);
    return each;
}

static void add_something(uint64_t *seed, object *parent) {
    static const char *const classes[] = {"SimGroup", "StampGroup", "TerrainStamp",   "TerrainStamp",
                                          "TSStatic", "TSStatic",   "TerrainMaterial"};
    const char *name = random_below(seed, 2) ? "" : text_of("N%u", random_below(seed, 30)); /* some twice */
    object *added = mission_add(parent->owner, parent, 0, classes[random_below(seed, COUNT_OF(classes))], name);
    if (added->kind != CLASS_TERRAIN_STAMP) return;
    object_set_field(added, "generator", random_below(seed, 2) ? "crater" : "dunes");
    object_set_field(added, "blend", random_below(seed, 2) ? "add" : "replace");
}

static void edit_by_hand(uint64_t *seed, mission *tree) {
    object *one = pick(seed, tree), *other = pick(seed, tree);
    const char *number = text_of("%u", random_below(seed, 4));
    bool is_root = !one->parent->id;
    switch (random_below(seed, 8)) {
    case 0:
        if (!is_root) mission_remove(one);
        break;
    case 1:
        if (!is_root && other->parent->id && !object_holds(one, other)) mission_move(one, other->parent, other);
        break;
    case 2:
        object_set_field(one, one->kind == CLASS_TERRAIN_STAMP ? "seed" : "note", number);
        break;
    case 3:
        object_append_field(one, "Node", number);
        break;
    case 4:
        object_remove_field(one, random_below(seed, 2) ? "Node" : "blend");
        break;
    default:
        add_something(seed, object_is_group(one) ? one : one->parent);
    }
}

/* Objects in order, each with its given fields by key, so that the order of different keys does not count. */
static const char *described(const mission *tree) {
    static const char *const keys[] = {"generator", "blend", "seed", "note", "Node"};
    const char *text = "";
    for (const object *each = mission_next(&tree->top); each; each = mission_next(each)) {
        text = text_of("%s\n%d %s %s", text, object_depth(each), each->class_name, each->name);
        for (size_t i = 0; i < COUNT_OF(keys) * each->fields.count; i++) {
            const object_field *field = &each->fields.items[i % each->fields.count];
            if (strcmp(field->key, keys[i / each->fields.count]) == 0)
                text = text_of("%s %s=%s", text, field->key, field->text);
        }
    }
    return text;
}

static world_file open_mission(const char *path) {
    world_file opened;
    assert_ok(world_file_open(&(world_file_desc){.source = {&path, 1}}, &opened, &why));
    return opened;
}

TEST(a_world_that_follows_random_edits_of_its_file_equals_one_made_afresh) {
    for (uint64_t round = 0; round < 6; round++) {
        uint64_t seed = round, edits = 0;
        mission *tree = mission_create();
        mission_add(tree, &tree->top, 0, "SimGroup", "All");
        const char *path = text_of("m%d.mis", (int)round), *before = "";
        for (int step = 0; step < 12; step++) {
            for (uint32_t left = random_below(&seed, 8); left > 0; left--) edit_by_hand(&seed, tree);
            write_text_file(path, text_of("%*s%s", step, "", written(tree)));
            world_file followed = open_mission(path), fresh = world_from_source(path);
            assert_string_equal(described(followed.content->now.objects), described(fresh.content->now.objects));
            assert_memory_equal(world_page(followed.content, 2, 0, 0), world_page(fresh.content, 2, 0, 0),
                                sizeof(height_page));
            edits += step && strcmp(before, written(tree)) != 0;
            assert_true(followed.content->now.last_edit <= edits); /* at most one for each reload */
            before = written(tree);
            world_file_close(&followed), world_file_close(&fresh);
        }
        mission_destroy(tree);
    }
}

TEST(unnamed_objects_are_matched_by_content_and_then_by_likeness) {
    const char *texts[] = {
        "new G() { new T() { a=1; b=1; }; new T() { a=2; b=2; }; new T() { a=3; b=3; }; new U() { a=4; }; };",
        "new G() { new T() { a=9; b=9; }; new T() { a=3; b=7; }; new T() { a=1; b=1; }; new V() { a=4; }; };"};
    const uint32_t expected[] = {1, 0, 4, 2, 0};
    mission *trees[2];
    for (int i = 0; i < 2; i++)
        assert_ok(mis_read(&(mis_source){"a.mis", .saved = bytes_of_text(texts[i])}, &trees[i], &why));
    map earlier = {0};
    mission_match(trees[0], trees[1], &earlier);
    for (uint32_t id = 1; id <= COUNT_OF(expected); id++)
        assert_ptr_equal(map_get(&earlier, id), mission_get(trees[0], expected[id - 1]));
    map_free(&earlier, NULL);
    mission_destroy(trees[0]), mission_destroy(trees[1]);
}

RUN_CASES(CASE(a_world_that_follows_random_edits_of_its_file_equals_one_made_afresh),
          CASE(unnamed_objects_are_matched_by_content_and_then_by_likeness))

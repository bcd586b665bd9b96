/* What a Torque level brings beside its mission: .ter files, lists of empty squares, material scripts, and the lists of
 * a sky's faces. */
#include "mission_samples.h"

#include "base/file.h"
#include "base/path.h"
#include "formats/torque_terrain.h"
#include "history/reload.h"
#include "mission/mis_text.h"
#include "startup/path_search.h"
#include "startup/world_source.h"

#include <string.h>

/* A version 3 file is large, and its names lie deep inside: the second form gives only those, and the rest is zeros. */
enum { FORM_TERRAIN, FORM_NAMES_3, FORM_EMPTY_SQUARES, FORM_SCRIPT, FORM_FACES, FORM_COUNT };
enum { AREA_3 = TORQUE_3_SIDE * TORQUE_3_SIDE };

static fault why;

static void require_same_as_raster(torque_terrain *first) {
    torque_terrain second = {0};
    torque_terrain_allocate(&second, first->side, first->is_version_3);
    raster_info info = torque_terrain_describe(first).info;
    float *row = memory_alloc((size_t)info.width, RASTER_MAX_CHANNELS * sizeof *row);
    for (int32_t y = 0; y < info.height; y++) {
        torque_terrain_get_row(first, y, row);
        torque_terrain_put_row(&second, y, row);
    }
    size_t count = (size_t)first->side * (size_t)first->side;
    REQUIRE(!memcmp(first->heights, second.heights, 2 * count) && !memcmp(first->holes, second.holes, count));
    free(row);
    torque_terrain_free(&second);
}

static bool read_terrain(bytes input) {
    torque_terrain first, second = {0};
    buffer written = {0};
    bool is_read = torque_terrain_parse(input, &first, &why) == STATUS_OK;
    if (is_read && !first.is_version_3) {
        torque_terrain_write(&first, &written);
        REQUIRE(torque_terrain_parse(buffer_bytes(&written), &second, &why) == STATUS_OK && second.side == first.side);
        REQUIRE(memcmp(written.data, input.data, 5 + 3 * (size_t)first.side * (size_t)first.side) == 0);
        REQUIRE(bytes_equal(buffer_bytes(&first.names), buffer_bytes(&second.names)));
        require_same_as_raster(&first);
    }
    torque_terrain_free(&first);
    torque_terrain_free(&second);
    buffer_free(&written);
    return is_read;
}

static bool read_names_3(bytes input) {
    size_t weights = fuzz_choose(&input, TORQUE_3_WEIGHTS + 1), size = 1 + (3 + weights) * AREA_3 + input.size;
    uint8_t *file = memory_alloc(size, 1);
    file[0] = 3;
    if (input.size) memcpy(file + 1 + 3 * AREA_3, input.data, input.size);
    bool is_read = read_terrain((bytes){file, size});
    free(file);
    return is_read;
}

static bool read_empty_squares(bytes input) {
    torque_terrain terrain = {0};
    buffer text = {0};
    torque_terrain_allocate(&terrain, (int32_t)fuzz_choose(&input, 255) + 2, false);
    buffer_append(&text, input.data, input.size);
    bool is_cut = torque_terrain_cut(&terrain, buffer_text(&text), &why) == STATUS_OK;
    torque_terrain_free(&terrain);
    buffer_free(&text);
    return is_cut;
}

static void write_terrain(buffer *out) {
    torque_terrain terrain = {0};
    torque_terrain_allocate(&terrain, 4, false);
    for (uint16_t i = 0; i < 16; i++) terrain.heights[i] = (uint16_t)(100 * i), terrain.indices[i] = i % 2;
    terrain.holes[5] = 1;
    buffer_print(&terrain.names, "grass\nrock\n");
    torque_terrain_write(&terrain, out);
    torque_terrain_free(&terrain);
}

/* The level lies so deep that the search for its game's root ends inside the scratch folder. */
static char level_name[2 * GAME_ROOT_MAX_STEPS + 1];

static const char *write_in_level(const char *name, bytes content) {
    char *inner = path_join(level_name, name);
    const char *path = fuzz_write_file(inner, content);
    free(inner);
    return path;
}

static store *make_level(void) {
    for (int i = 0; i < GAME_ROOT_MAX_STEPS; i++) {
        memcpy(level_name + 2 * i, "a/", sizeof "a/");
        char *folder = path_join(fuzz_scratch_folder(), level_name);
        REQUIRE(file_make_folder(folder, &why) == STATUS_OK);
        free(folder);
    }
    buffer terrain = {0};
    write_terrain(&terrain);
    write_in_level("a.ter", buffer_bytes(&terrain));
    buffer_free(&terrain);
    store *file;
    REQUIRE(store_create(fuzz_write_file("a.world", (bytes){0}), &file, &why) == STATUS_OK);
    return file;
}

/* True if the level is read, and the object of that class has got the field. */
static bool read_level(const char *objects, class_id kind, const char *key, const char *name, bytes content) {
    static store *file;
    if (!file) file = make_level();
    write_in_level(name, content);
    const char *path = write_in_level("a.mis", bytes_of_text(objects));
    source_draft draft = {0};
    bool is_read = world_source_read((world_source){&path, 1}, file, &draft, &why) == STATUS_OK;
    if (is_read) mission_samples_use(draft.read.objects);
    bool has_field = is_read && object_find_field(mission_first(draft.read.objects, kind), key);
    source_draft_free(&draft);
    return has_field;
}

static bool stays_in_scratch(const char *written) {
    char *tidy = path_search_tidy(written);
    bool stays = *tidy != '/' && !strstr(tidy, "..");
    free(tidy);
    return stays;
}

static bool read_script(bytes input) {
    mission *defined = mission_samples_read(input, true);
    bool is_safe = defined;
    for (const object *each = defined ? mission_next(&defined->top) : NULL; each; each = mission_next(each)) {
        for (size_t i = 0; i < each->fields.count; i++) is_safe &= stays_in_scratch(each->fields.items[i].text);
    }
    mission_destroy(defined);
    return is_safe && read_level("new TerrainBlock() { terrainFile = \"a.ter\"; }; new SkyBox() { Material = Air; };",
                                 CLASS_TERRAIN_MATERIAL, "diffuseMap", "materials.cs", input);
}

static bool read_faces(bytes input) {
    buffer text = {0};
    bool is_safe = true;
    mis_text_decode(input, &text);
    for (const char *rest = buffer_text(&text); *(rest += strspn(rest, " \t\n")); rest += strcspn(rest, "\n"))
        is_safe &= stays_in_scratch(rest);
    buffer_free(&text);
    return is_safe && read_level("new Sky() { materialList = \"a.dml\"; };", CLASS_SKY, "front", "a.dml", input);
}

static bool run(bytes input) {
    static bool (*const readers[FORM_COUNT])(bytes input) = {read_terrain, read_names_3, read_empty_squares,
                                                             read_script, read_faces};
    unsigned form = fuzz_choose(&input, FORM_COUNT);
    return readers[form](input);
}

static void make_seeds(fuzz_seeds *out) {
    buffer seed = {0};
    wire_write_unsigned(&seed, FORM_TERRAIN);
    write_terrain(&seed);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    buffer_append(&seed, (uint8_t[]){FORM_NAMES_3, 2, 3, 'a', '/', 'b', 1, 'c', 0, 0, 0, 0, 0, 0}, 14);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED); /* the zeros after a cut read as empty names */
    buffer_append(&seed, (uint8_t[2 + TORQUE_3_WEIGHTS]){FORM_NAMES_3}, 2 + TORQUE_3_WEIGHTS);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    buffer_print(&seed,
                 "%c\xfe"
                 "131077, -65531 4294967295",
                 FORM_EMPTY_SQUARES);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    buffer_print(&seed,
                 "%csingleton CubemapData(Cube) { cubeFace[0] = \"./east\"; };\n"
                 "singleton Material(Air) { cubemap = Cube; };\n"
                 "new TerrainMaterial() { internalName = grass; diffuseMap = \"art/a\"; detailSize = x; }",
                 FORM_SCRIPT);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
    buffer_print(&seed, "%cfront \r\n\n\tart/right\na.ter\n", FORM_FACES);
    fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
}

const fuzz_target torque_fuzz = {run, make_seeds, mission_samples_list_words, .max_input_bytes = 2 * KIB};

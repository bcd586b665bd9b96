#include "support/torque_files.h"
#include "support/worlds.h"
#include "terrain/any_page.h"

#include "base/numbers.h"

/* Copied from the missions. */
typedef struct real_block {
    const char *mission, *terrain;
    double x, y, z, square;
    area covered; /* by a finer block */
} real_block;

#define T3D "torque/t3d/"
#define GUMMIFELD "torque/uebergame/levels/Paintball/PB_Gummifeld/PB_Gummifeld"
#define VOLCAV "torque/uebergame/levels/Battle_Grounds/BG_VolcavIsland/BG_VolcavIsland"
#define PACIFIC "torque/t3d_demos/data/FPSGameplay/pacific/"
#define NOWHERE                                                                                                        \
    { -1e9, -1e9, -1e9, -1e9 }

typedef struct composed {
    world *source;
    page_key key;
    height_page heights;
    splat_page splat;
} composed;

static int32_t reach(composed *self, int32_t x, int32_t y) {
    page_key key = {PAGE_HEIGHT, 0, (int32_t)floor_divide(x, PAGE_SIDE), (int32_t)floor_divide(y, PAGE_SIDE)};
    if (page_key_id(key) != page_key_id(self->key)) {
        world_compose(self->source, self->key = key, WHOLE_PAGE, &self->heights);
        world_compose(self->source, (page_key){PAGE_SPLAT, 0, key.x, key.y}, WHOLE_PAGE, &self->splat);
    }
    return (int32_t)(floor_remainder(y, PAGE_SIDE) * PAGE_SIDE + floor_remainder(x, PAGE_SIDE));
}

static void expect_sample(composed *page, const material_table *materials, const real_block *block,
                          const test_terrain *file, int column, int row) {
    int32_t x = (int32_t)(block->x + column * block->square), y = (int32_t)(block->y + row * block->square),
            at = row * file->side + column;
    if (area_overlaps(block->covered, (area){x, y, x, y})) return;
    int32_t index = reach(page, x, y);
    assert_near(page->heights.mm[index] / 1000.0, block->z + file->codes[at] / 32.0, 0.006);
    CHECK(height_page_is_hole(&page->heights, index) == (file->indices[at] == 255), "the hole at %d, %d", x, y);
    if (file->indices[at] == 255) return;
    splat_sample surface = page->splat.samples[index];
    assert_int_equal(surface.weights[0], 255);
    assert_string_equal(object_text(materials->by_id[surface.ids[0]].source, "internalName"),
                        file->names[file->indices[at]]);
}

TEST(every_sample_on_whole_metres_has_torques_height_hole_and_material) {
    const real_block blocks[] = {
        {T3D "levels/Outpost.mis", T3D "art/terrains/Outpost_0.ter", -1024, -1024, 179.978, 2, NOWHERE},
        {T3D "levels/Empty Terrain.mis", T3D "art/terrains/Empty Terrain_0.ter", -1024, -1024, 179.978, 2, NOWHERE},
        {VOLCAV ".mis", VOLCAV ".ter", 32, 32, 0, 1, NOWHERE},
        {GUMMIFELD ".mis", GUMMIFELD ".ter", 32, 32, -512, 1, NOWHERE},
        {GUMMIFELD ".mis", GUMMIFELD "_background.ter", -3600, -3600, -482, 64, {32, 32, 1056, 1056}},
    };
    composed *page = test_memory(sizeof *page);
    for (const real_block *block = blocks; block < blocks + COUNT_OF(blocks); block++) {
        test_terrain file = terrain_load(data_file(block->terrain));
        world_file opened = world_from_source(data_file(block->mission));
        material_table materials;
        material_table_read(opened.content->now.objects, &materials);
        page->source = opened.content;
        page->key.level = 1;
        int stride = block->square > 2 ? 5 : 1, strip = block->square > 2 ? 1 : 32; /* in strips, to stay on a page */
        for (int first = 0; first < file.side; first += strip * stride) {
            for (int i = 0; i < strip * file.side; i += stride)
                expect_sample(page, &materials, block, &file, first + i % strip, i / strip);
        }
        world_file_close(&opened);
    }
}

/* A spline and Torque's triangles differ by a share of how far the samples around are from a plane. */
TEST(a_level_off_the_whole_metres_follows_torques_surface) {
    test_terrain file = terrain_load(data_file(PACIFIC "art/terrains/Pacific.ter"));
    world_file opened = world_from_source(data_file(PACIFIC "levels/Pacific.mis"));
    composed *page = test_memory(sizeof *page);
    *page = (composed){opened.content, .key.level = 1};
    double total = 0, count = 0, holes = 0;
    for (int32_t y = 540; y < 940; y++) {
        for (int32_t x = -510; x < -110; x++, count++) {
            double u = (x + 516.526) / 1.6, v = (y - 534.977) / 1.6, low = INFINITY, high = -INFINITY;
            const uint16_t *corner = file.codes + (int)v * 256 + (int)u;
            for (int i = 0; i < 16; i++) {
                uint16_t code = corner[(i / 4 - 1) * 256 + i % 4 - 1];
                low = fmin(low, code), high = fmax(high, code);
            }
            double east = u - floor(u), north = v - floor(v);
            double code = (corner[0] * (1 - east) + corner[1] * east) * (1 - north) +
                          (corner[256] * (1 - east) + corner[257] * east) * north;
            int32_t index = reach(page, x, y);
            double error = fabs(page->heights.mm[index] / 1000.0 - (code / 32 - 451.285));
            CHECK(error <= 0.006 + (high - low) / 32 / 4, "%g m off at %d, %d", error, x, y);
            total += error;
            bool is_hole = file.indices[(int)(v + 0.5 / 1.6) * 256 + (int)(u + 0.5 / 1.6)] == 255;
            assert_int_equal(height_page_is_hole(&page->heights, index), is_hole);
            holes += is_hole;
        }
    }
    assert_near(total / count, 0, 0.05);
    assert_near(holes, 92 * 1.6 * 1.6, 20);
    assert_string_equal(object_text(mission_find(opened.content->now.objects, "DirtySand2"), "diffuseMap"),
                        "./dirty sand/dirtysand_base");
    world_file_close(&opened);
}

TEST(levels_without_a_terrain_open_on_their_ground_plane) {
    const char *missions[] = {T3D "levels/Empty Room.mis", "torque/t3d4/data/ExampleModule/levels/ExampleLevel.mis"};
    for (size_t i = 0; i < COUNT_OF(missions); i++) {
        world_file opened = world_from_source(data_file(missions[i]));
        world_do(opened.content, world_effects_of_set(opened.content, "Ground", "baseHeight", "9"), FORWARDS);
        assert_near(world_height(opened.content, 0, 5, 5), 0, 0);
        assert_near(object_number(mission_find(opened.content->now.objects, "Sun"), "azimuth"), 230.396, 0);
        world_file_close(&opened);
    }
}

RUN_CASES(CASE(every_sample_on_whole_metres_has_torques_height_hole_and_material),
          CASE(a_level_off_the_whole_metres_follows_torques_surface),
          CASE(levels_without_a_terrain_open_on_their_ground_plane))

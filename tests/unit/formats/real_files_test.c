#include "support/worlds.h"

TEST(real_files_span_the_heights_and_the_ground_that_their_list_gives) {
    const double byte = 256.0 / 255, word = 256.0 / 65535;
    const struct {
        const char *path;
        double low, high, metres_per_code;
        double width_m, slack; /* the share of the range that resampling may move its ends by */
    } files[] = {
        {"dem/asc/srtm_geographic.asc", 2186, 3345, 1, 147 * 70.9, 0.01}, /* resampling adds two cells a side */
        {"dem/asc/tidal_marsh_2m.asc", -2.60935, 8.46138, 1, 598, 0},
        {"dem/geotiff/derived_float32_lzw_bigendian.tif", 70.18, 77.12, 1, 299, 0},
        {"dem/geotiff/derived_float32_tiled_deflate_pred3.tif", 70.18, 77.12, 1, 299, 0},
        {"dem/geotiff/oso_landslide_feet.tif", 74.9986, 275.035, 1, 1130 * 1.8288, 0},
        {"dem/geotiff/srtm30_andes_int16_deflate.tif", 2181, 5480, 1, 999 * 30, 0},
        {"dem/geotiff/webmercator_float32_tiled_lzw.tif", 0.43601, 114.921, 1, 0, 0.01},
        {"dem/hgt/N42E001.hgt", 349, 3100, 1, 1200 * 68.4, 0.01},
        {"dem/lidar/carrizo_fault_2m.tif", 628.918, 702.677, 1, 1008, 0},
        {"dem/rgb/terrarium.png", 715.168, 2488.95, 1, 255, 0},
        {"heightmap/gameplay3d_256.r16", 4500, 48308, word, 255, 0},
        {"heightmap/ogre_513_8bit.png", 0, 255, byte, 512, 0},
        {"heightmap/stride_512_16bit.png", 26982, 61279, word, 511, 0},
        {"heightmap/terragen_RealisticTerrain.ter", 390 - 31046 * 0.0151062, 390 + 32075 * 0.0151062, 1, 7680, 0},
        {"heightmap/terrain3d_hill1.exr", 0, 1.00578, 256, 255, 0},
        {"heightmap/terrain3d_mountain1.exr", 0, 1.00487, 256, 255, 0},
        {"pngsuite/basi0g16.png", 0, 65535, word, 31, 0},
        {"pngsuite/basi3p08.png", 0, 255, byte, 31, 0},
        {"pngsuite/basn3p04.png", 0, 14, 256.0 / 15, 31, 0},
        {"pngsuite/basn4a16.png", 0, 63420, word, 31, 0},
        {"pngsuite/g03n0g16.png", 0, 65535, word, 31, 0},
        {"pngsuite/s09i3p02.png", 0, 3, 256.0 / 3, 8, 0},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        world_file made = world_from_source(data_file(files[i].path));
        const stamp *land = layer_stack_largest_stamp(made.content->now.stack);
        double tolerance = 0.006 + files[i].slack * (files[i].high - files[i].low);
        for (int end = 0; end < 2; end++) {
            double sample = end ? land->source.info.high : land->source.info.low;
            double metres = (sample * land->rule.scale + land->rule.offset + land->rule.whole_offset_mm) / 1000;
            double expected = (end ? files[i].high : files[i].low) * files[i].metres_per_code;
            CHECK(fabs(metres - expected) <= tolerance, "%s ends at %g, not %g", files[i].path, metres, expected);
        }
        if (files[i].width_m > 0)
            assert_near((land->bounds.x1 - land->bounds.x0) / files[i].width_m, 1, 1e-4 + 3 * files[i].slack);
        world_file_close(&made);
    }
}

TEST(a_real_survey_in_feet_matches_its_twin_in_metres) {
    world_file feet = world_from_source(data_file("dem/geotiff/oso_landslide_feet.tif"));
    world_file metres = world_from_source(data_file("dem/lidar/oso_landslide_1.83m.tif"));
    for (int i = 0; i < 400; i++) {
        int x = i % 20 * 90 - 900, y = i / 20 * 90 - 900;
        assert_near(world_height(feet.content, 0, x, y), world_height(metres.content, 0, x, y), 0.03);
    }
    world_file_close(&feet);
    world_file_close(&metres);
}

TEST(real_photographs_are_refused) {
    static const char *const photos[] = {"textures/dirt/albedo.jpg", "textures/sand/albedo.png",
                                         "textures/sand/normal.png", "heightmap/supermaxcar/splat_1024.png"};
    for (size_t i = 0; i < COUNT_OF(photos); i++)
        assert_contains(world_refusal(data_file(photos[i])), "is a colour picture");
}

RUN_CASES(CASE(real_files_span_the_heights_and_the_ground_that_their_list_gives),
          CASE(a_real_survey_in_feet_matches_its_twin_in_metres), CASE(real_photographs_are_refused))

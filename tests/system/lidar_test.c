#include "support/programs.h"
#include "support/rasters.h"

static void expect_every_sample(const char *name) {
    const char *path = data_file(name);
    test_raster source = raster_load(path);
    served world = serve(WORDS(path));
    process *client = start_ctl(world, NULL);
    int west = -(source.width / 2), north = source.height / 2;
    ask(client, "export heights out.tif %d %d %d %d", west, north - source.height + 1, west + source.width - 1, north);
    test_raster exported = raster_load("out.tif");
    assert_near(raster_difference(&exported, &source), 0, 0.006);
    for (int i = 0; i < 6; i++) assert_near(exported.transform[i], source.transform[i], 1e-6);

    for (int i = 0; i < 100; i++) {
        int column = i % 10 * (source.width - 1) / 9, row = i / 10 * (source.height - 1) / 9;
        assert_near(ask_height(client, west + column, north - row), raster_at(&source, column, row), 0.006);
    }
    stop_serving(world);
}

TEST(slovenian_lidar_is_within_6_mm_at_every_sample) {
    expect_every_sample("dem/lidar/slovenia_TM1_564_146_1m.tif");
}

TEST(german_lidar_is_within_6_mm_at_every_sample) {
    expect_every_sample("dem/lidar/nrw_flat_1m.tif");
}

TEST(lidar_with_unrounded_heights_is_within_6_mm_at_every_sample) {
    expect_every_sample("dem/geotiff/opengeos_lidar_1m_400.tif");
}

RUN_CASES(CASE(slovenian_lidar_is_within_6_mm_at_every_sample), CASE(german_lidar_is_within_6_mm_at_every_sample),
          CASE(lidar_with_unrounded_heights_is_within_6_mm_at_every_sample))

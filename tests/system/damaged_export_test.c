/* Nothing is exported from, or built on, ground that the server cannot read. */
#include "support/programs.h"
#include "support/rasters.h"
#include "support/stored_worlds.h"

#include <signal.h>

#define FLIP_BRUSH_PAGES "UPDATE brush_pages SET checksum = ~checksum WHERE place = 1"
#define FLIP_BLOCK "UPDATE blocks SET checksum = ~checksum WHERE place = 0"

static double plateau(int column, int row) {
    return 20 + (column + row) % 2;
}

static void make_world(void) {
    test_raster made = raster_make(257, 257, plateau);
    raster_save(&made, "peak.tif", "GTiff", "Float32");
    served host =
        serve_mission("new TerrainStamp(Peak) { file = \"peak.tif\"; position = \"1000 0 0\"; falloff = 0; };");
    ask(start_ctl(host, NULL), "raise 200 60 20 5");
    stop_serving(host);
}

static void expect_refusals(process *client, const char *corners, const char *place) {
    const char *exports[][2] = {{"heights out.tif", ""},
                                {"heights out.r16", ""},
                                {"mesh out.glb", "0.1"},
                                {"map out.png", ""},
                                {"splat out.png", ""}};
    for (size_t i = 0; i < COUNT_OF(exports); i++)
        assert_contains(ask_error(client, text_of("export %s %s %s", exports[i][0], corners, exports[i][1])), place);
    assert_int_equal(count_files("out*"), 0);
}

TEST(exports_over_damaged_brushwork_fail_and_name_it) {
    const char *place = "brush layer Brushwork, heights, level 0, x 128 to 255, y 0 to 127";
    make_world();
    world_sql("test.world", FLIP_BRUSH_PAGES);
    served host = serve(WORDS("test.world"));
    process *client = start_ctl(host, NULL);
    expect_refusals(client, "100 0 300 100", place);
    assert_contains(ask_error(start_ctl(host, NULL), "export heights out.tif 190 50 210 70"), place);
    assert_contains(ask_error(client, "export heights out.tif 100 0 300 100 step=50"), place);
    assert_contains(ask_error(client, "export mission out.mis"), "128");
    assert_contains(answer_text(ask(client, "height 200 60")), place);
    ask(client, "export heights beside.tif 0 0 127 100");
    ask(client, "export mesh beside.glb 256 0 300 100 0.1");
    stop_serving(host);
}

TEST(so_do_those_over_a_damaged_block_until_it_can_be_read_again) {
    const char *place = "Peak.file (peak.tif), level 0, columns 0 to 127, rows 0 to 127";
    make_world();
    world_sql("test.world", FLIP_BLOCK);
    served host = serve(WORDS("test.world"));
    process *client = start_ctl(host, NULL);
    expect_refusals(client, "900 20 950 70", place);
    assert_contains(ask_error(client, "export heights out.tif 900 20 950 70 step=50"), place);
    assert_contains(ask_error(client, "flatten 930 50 10 25"), place);
    assert_contains(ask_error(client, "export heights out.tif 900 20 950 70 step=50"), place);
    assert_contains(ask_error(client, "flatten 930 50 100 25"), place);

    world_sql("test.world", FLIP_BLOCK);
    assert_near(number_in(ask(client, "export heights out.tif 900 20 950 70"), "min"), 20, 0);
    ask(client, "flatten 930 50 10 25");
    process_finish(host.server, SIGKILL);
    assert_near(ask_height(start_ctl(serve(WORDS("test.world")), NULL), 930, 50), 25, 0);
}

RUN_CASES(CASE(exports_over_damaged_brushwork_fail_and_name_it),
          CASE(so_do_those_over_a_damaged_block_until_it_can_be_read_again))

/* Fields that act while a file is read, such as noData. */
#include "support/programs.h"
#include "support/rasters.h"

static double marked(int column, int row) {
    return column == 4 && row == 4 ? 77 : 20;
}

TEST(an_option_reaches_the_reader_on_both_sides_and_belongs_to_its_file) {
    test_raster file = raster_make(9, 9, marked);
    raster_place(&file, 32632, 500000, 5000000, 1);
    raster_save(&file, "a.tif", "GTiff", "Float32");
    raster_save(&file, "b.tif", "GTiff", "Float32");
    served world = serve_mission("new TerrainStamp(A) { file = \"a.tif\"; noData = 77; };");
    process *client = start_ctl(world, NULL);
    assert_near(ask_height(client, 0, 0), 20, 0.006);
    write_text_file("test.mis",
                    "new SimGroup(MissionGroup) { new TerrainStamp(A) { file = \"a.tif\"; noData = none; }; };");
    ask(client, "reload");
    assert_near(ask_height(client, 0, 0), 77, 0.006);

    assert_contains(ask_error(client, "set A noData=77"), "noData acts while a file is read; set file= again");
    assert_contains(ask_error(client, "set A file=a.tif noData=some"), "expected a number, or none");
    ask(client, "set A file=a.tif noData=77");
    ask(client, "set A file=a.tif");
    assert_near(ask_height(client, 0, 0), 20, 0.006);
    ask(client, "set A file=b.tif");
    assert_near(ask_height(client, 0, 0), 77, 0.006);
    assert_string_equal(ask_field(client, "A.noData"), "");
    stop_serving(world);
}

RUN_CASES(CASE(an_option_reaches_the_reader_on_both_sides_and_belongs_to_its_file))

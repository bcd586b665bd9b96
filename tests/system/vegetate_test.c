/* `vegetate`, judged by what then stands on the ground. */
#include "support/programs.h"

/* Three terraces from west to east, 400 m wide. */
#define TERRACE(x, z)                                                                                                  \
    "new TerrainStamp() { generator = flat; blend = replace; size = 400 400; position = " #x " 0 " #z "; };"
#define TERRACES TERRACE(0, 800) TERRACE(400, 1900) TERRACE(800, 3000)
#define IN_UTM(zone, northing) "new Terrain(Ground) { crs = \"EPSG:" #zone "\"; geoOrigin = 500000 " #northing "; };"

static size_t count_near(process *client, int x, const char *scatter) {
    return json_array_size(
        json_object_get(ask(client, "instances %d -60 %d 60 %s", x - 60, x + 60, scatter), "instances"));
}

static size_t count_objects(process *client) {
    return json_array_size(json_object_get(ask(client, "list"), "objects"));
}

TEST(the_pyrenees_get_their_belts_in_one_step_and_only_once) {
    process *client = start_ctl(serve_mission(IN_UTM(32631, 4710000) TERRACES), NULL);
    size_t bare_count = count_objects(client);
    assert_int_equal(count_near(client, 0, ""), 0);
    assert_in_range(number_in(ask(client, "vegetate"), "tree_line"), 2200, 2500);
    assert_true(count_near(client, 0, "Broadleaves") > 50 && count_near(client, 0, "Conifers") == 0);
    assert_true(count_near(client, 400, "Broadleaves") == 0 && count_near(client, 400, "Conifers") > 150);
    assert_true(count_near(client, 800, "Conifers") == 0 && count_near(client, 800, "Boulders") > 10);

    size_t planted_count = count_objects(client);
    assert_int_equal(number_in(ask(client, "vegetate"), "edit"), 0);
    assert_int_equal(count_objects(client), planted_count);
    ask(client, "raise 0 0 5 1");
    ask(client, "undo");
    assert_int_equal(count_objects(client), planted_count);
    ask(client, "undo");
    assert_int_equal(count_objects(client), bare_count);
    ask(client, "redo");
    ask(client, "paint 400 0 200 Rock hardness=1");
    assert_int_equal(count_near(client, 400, "Conifers"), 0);
}

TEST(the_tree_line_follows_the_latitude_unless_it_is_given) {
    process *client = start_ctl(serve_mission(IN_UTM(32634, 7580000) TERRACES), NULL); /* Abisko */
    assert_in_range(number_in(ask(client, "vegetate"), "tree_line"), 400, 700);
    ask(client, "undo");
    ask(client, "set Ground crs=EPSG:32717 geoOrigin=\"500000 9900000\""); /* Ecuador */
    assert_in_range(number_in(ask(client, "vegetate"), "tree_line"), 3500, 4100);
    assert_true(count_near(client, 800, "Broadleaves") > 50);
    ask_error(client, "get Conifers");
    ask(client, "undo");
    assert_contains(ask_error(client, "vegetate treeline=high"), "treeline");
    ask(client, "vegetate treeline=1000");
    assert_true(count_near(client, 0, "Broadleaves") > 50 && count_near(client, 400, "Broadleaves") == 0);
}

TEST(without_a_map_the_highest_ground_stays_open_and_an_open_stroke_goes_on) {
    process *client = start_ctl(serve_mission(TERRACES "new TerrainScatter(Bushes) { generator = grass; };"), NULL);
    size_t bare_count = count_objects(client);
    ask(client, "stroke begin");
    ask(client, "raise 0 0 5 1");
    json_t *answer = ask(client, "vegetate");
    assert_in_range(number_in(answer, "tree_line"), 1901, 2999);
    assert_contains(answer_text(answer), "added no Meadows");
    assert_string_equal(ask_field(client, "Bushes2.generator"), "bush");
    ask(client, "raise 0 0 5 1");
    ask(client, "stroke end");
    ask(client, "undo");
    assert_int_equal(count_objects(client), bare_count);
    assert_near(ask_height(client, 0, 0), 800, 0);
}

TEST(the_plain_around_a_survey_stays_bare) {
    write_text_file("land.asc",
                    "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 200\n50 60 70\n50 60 70\n50 60 70\n");
    process *client = start_ctl(serve(WORDS("land.asc")), NULL);
    ask(client, "vegetate");
    assert_true(count_near(client, 0, "Broadleaves") > 50);
    assert_int_equal(count_near(client, 1000, ""), 0);
}

RUN_CASES(CASE(the_pyrenees_get_their_belts_in_one_step_and_only_once),
          CASE(the_tree_line_follows_the_latitude_unless_it_is_given),
          CASE(without_a_map_the_highest_ground_stays_open_and_an_open_stroke_goes_on),
          CASE(the_plain_around_a_survey_stays_bare))

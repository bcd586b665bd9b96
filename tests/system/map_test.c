/* Vector maps in real worlds: imported by a client, and given to the server as a SOURCE. */
#include "support/programs.h"
#include "support/rasters.h"

#include "base/file.h"

#define UTM 32631
#define EAST 380000
#define NORTH 4710000
enum { SIDE = 101, MIDDLE = 50, STEP_M = 10, GAP_FROM = 60, GAP_TO = 70 };

/* Rises to the east by 5 %. The north-eastern part has no data, and neither has a notch from the southern edge. */
static double slope(int column, int row) {
    bool is_missing = (column > 90 && row < 30) || (column > GAP_FROM && column < GAP_TO && row > 80);
    return is_missing ? NAN : 500 + 0.05 * (column - MIDDLE) * STEP_M;
}

/* The world's origin is then at EAST, NORTH. */
static void write_survey(void) {
    test_raster land = raster_make(SIDE, SIDE, slope);
    raster_place(&land, UTM, EAST - SIDE * STEP_M / 2.0, NORTH + SIDE * STEP_M / 2.0, STEP_M);
    raster_save(&land, "land.tif", "GTiff", "Float32");
}

/* `places` is "X Y, X Y" in the world. */
static const char *feature(const char *properties, bool is_area, const char *places) {
    const char *points = "";
    for (char *at = (char *)places; *at; at += *at == ',') {
        double x = strtod(at, &at), y = strtod(at, &at);
        points = text_of("%s%s[%.1f, %.1f]", points, *points ? ", " : "", EAST + x, NORTH + y);
    }
    return text_of("{\"type\": \"Feature\", \"properties\": {%s}, \"geometry\": {\"type\": \"%s\", \"coordinates\": "
                   "%s[%s]%s}}",
                   properties, is_area ? "Polygon" : "LineString", is_area ? "[" : "", points, is_area ? "]" : "");
}

static void write_map(int main_width) {
    write_text_file(
        "vale.geojson",
        text_of(
            "{\"type\": \"FeatureCollection\", \"copyright\": \"The Vale's surveyors\", \"crs\": {\"type\": \"name\", "
            "\"properties\": {\"name\": \"EPSG:32631\"}}, \"features\": [%s, %s, %s, %s, %s, %s]}",
            feature(text_of("\"highway\": \"primary\", \"name\": \"Sun\", \"width\": %d", main_width), false,
                    "0 -100, 0 0, 0 900"),
            feature("\"highway\": \"track\", \"name\": \"Side\"", false, "0 0, 200 0"),
            feature("\"highway\": \"track\", \"name\": \"Notched\"", false, "0 -400, 300 -400"),
            feature("\"highway\": \"track\", \"name\": \"Lost\"", false, "450 300, 450 400"),
            feature("\"waterway\": \"river\", \"name\": \"Uphill\"", false, "-400 200, -100 200"),
            feature("\"natural\": \"water\"", true, "-300 -300, -220 -300, -220 -220, -300 -220, -300 -300")));
}

static double path_end(process *client, const char *name, bool is_last, int axis) {
    char *at = (char *)ask_field(client, text_of("%s.points", name));
    if (is_last) at = strrchr(at, ';') + 1;
    while (axis--) strtod(at, &at);
    return strtod(at, NULL);
}

TEST(a_map_is_cut_to_the_data_named_freely_and_undone_in_one_step) {
    write_survey();
    write_map(12);
    served running = serve(WORDS("land.tif", "--guests", "edit"));
    process *client = start_ctl(running, NULL);
    json_t *answer = ask(client, "import map vale.geojson");
    assert_true(number_in(answer, "roads") == 4 && number_in(answer, "rivers") == 1 &&
                number_in(answer, "lakes") == 1 && number_in(answer, "woods") == 0 &&
                number_in(answer, "buildings") == 0);
    assert_contains(answer_text(answer), "left out 1 where the world has no data");
    assert_string_equal(ask_field(client, "Vale.credit"), "The Vale's surveyors");
    assert_near(ask_height(client, 5, 300), 500, 0.02); /* level across, where the ground has 500.25 */
    assert_near(path_end(client, "Sun_2", true, 1), 500, 1);
    assert_near(path_end(client, "Side", false, 2), ask_height(client, 0, 0), 0.02);
    assert_near(path_end(client, "Notched_2", true, 0), (GAP_FROM - MIDDLE) * STEP_M, 1);
    assert_near(path_end(client, "Notched", false, 0), (GAP_TO - MIDDLE) * STEP_M, 1);
    assert_near(path_end(client, "Uphill", false, 0), -100, 0);
    assert_near(number_in(ask(client, "water -260 -260"), "surface"), 487, 2.5);

    answer = ask(client, "import map vale.geojson 100 100 -100 -100");
    assert_true(number_in(answer, "roads") == 2 && number_in(answer, "lakes") == 0);
    assert_near(path_end(client, "Side_2", true, 0), 100, 0);
    ask(client, "undo"), ask(client, "undo");
    assert_contains(ask_error(client, "get Vale"), "no object");
    assert_near(ask_height(client, 5, 300), 500.25, 0.01);

    ask(client, "protect Yard -10 290 10 310");
    process *guest = start_person(running, "guest");
    assert_contains(ask_error(guest, "import map vale.geojson"), "protected area Yard");
    assert_contains(ask_error(guest, "import map vale.geojson 440 290 460 410"), "where this world has data");
    assert_contains(ask_error(guest, "import map vale.geojson 1.5 42.5 1.6 42.6"), "not degrees");
    assert_contains(ask_error(guest, "import map vale.geojson 1 2 3"), "usage");
    assert_contains(ask_error(guest, "get Vale"), "no object");
    ask(client, "set Ground crs=");
    assert_contains(ask_error(guest, "import map vale.geojson"), "no georeference");
    stop_serving(running);
}

TEST(a_map_as_a_source_goes_in_any_order_and_a_reload_keeps_edits) {
    write_survey();
    write_map(12);
    served running = serve(WORDS("vale.geojson", "land.tif"));
    process *client = start_ctl(running, NULL);
    assert_near(ask_height(client, 5, 300), 500, 0.02);
    assert_false(json_is_true(json_object_get(ask(client, "reload"), "changed")));
    ask(client, "set Side.width 9");
    stop_serving(running);
    assert_true(file_exists("land.world"));

    write_map(20);
    running = serve(WORDS("land.tif", "vale.geojson"));
    client = start_ctl(running, NULL);
    assert_string_equal(ask_field(client, "Side.width"), "9");
    assert_near(ask_height(client, 9, 300), 500, 0.02);
    stop_serving(running);
    assert_contains(expect_failure(1, WORDS("terrane-server", "vale.geojson", "--listen", "127.0.0.1:0")), "elevation");
}

RUN_CASES(CASE(a_map_is_cut_to_the_data_named_freely_and_undone_in_one_step),
          CASE(a_map_as_a_source_goes_in_any_order_and_a_reload_keeps_edits))

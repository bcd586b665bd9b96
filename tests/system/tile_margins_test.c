/* Georeferenced tiles that touch, as stamps of their own. */
#include "support/programs.h"
#include "support/torque_files.h"

#include <math.h>
#include <string.h>

enum { SIDE = 8, CELL_M = 10, BELOW_M = 0 };

/* In metres from the centre sample of the first tile, which is the world's origin. */
static double ground(double x, double y) {
    return 500 + 0.3 * x - 0.2 * y;
}

/* The first tile's samples lie from -40 to 30 in X, and from -30 to 40 in Y. */
static void write_tile(const char *name, int east_m, int north_m) {
    const char *text = text_of("ncols %d\nnrows %d\nxllcenter %d\nyllcenter %d\ncellsize %d\n", SIDE, SIDE,
                               500000 + east_m, 5000000 + north_m, CELL_M);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int column = i % SIDE, row = i / SIDE;
        text = text_of("%s%.1f\n", text, ground(east_m - 40 + column * CELL_M, north_m + 40 - row * CELL_M));
    }
    write_text_file(text_of("%s.asc", name), text);
    write_text_file(text_of("%s.prj", name), "EPSG:32632");
}

static void expect_ground(process *client, double x, double y) {
    double found = ask_height(client, x, y);
    CHECK(fabs(found - ground(x, y)) < 0.3, "the height at %g %g is %g, not %g", x, y, found, ground(x, y));
}

TEST(new_tiles_join_on_every_side_and_at_corners_but_not_across_a_gap) {
    static const int places[][2] = {{0, 0}, {80, 80}, {80, 0}, {0, 80}, {-80, 0}, {0, -80}, {170, 0}};
    served host = serve_mission("");
    process *client = start_ctl(host, NULL);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        write_tile(text_of("t%zu", i), places[i][0], places[i][1]);
        ask(client, "new TerrainStamp T%zu file=t%zu.asc", i, i);
    }
    for (int way = 28; way <= 52; way += 3) {
        expect_ground(client, way, 0), expect_ground(client, -way, 0);
        expect_ground(client, 0, way), expect_ground(client, 0, -way);
        expect_ground(client, way, way + 10), expect_ground(client, way, 80), expect_ground(client, 80, way);
    }
    for (int x = 111; x < 130; x += 6) assert_near(ask_height(client, x, 0), BELOW_M, 0);
    assert_near(ask_height(client, -121, 0), BELOW_M, 0);

    write_tile("moved", -160, 0);
    ask(client, "set T5.file moved.asc");
    expect_ground(client, -125, 0);
    assert_string_equal(ask_field(client, "T5.margin"), "0 0 10 0");

    ask(client, "set T6.margin \"0 2000000 2000000 0\"");
    assert_true(ask_height(client, 270, -100) > BELOW_M);
    assert_near(ask_height(client, 271, 0), BELOW_M, 0);

    ask(client, "set T2.falloff 5"); /* which asks for an edge */
    assert_near(ask_height(client, 35, 0), BELOW_M, 0);
    stop_serving(host);
}

TEST(an_export_keeps_the_tiles_as_they_lie_and_an_upgrade_joins_those_of_version_1_0) {
    write_tile("west", 0, 0), write_tile("east", 80, 0);
    served host = serve_mission("new TerrainStamp(West) { file = \"west.asc\"; };"
                                "new TerrainStamp(East) { file = \"east.asc\"; };");
    process *client = start_ctl(host, NULL);
    ask(client, "reload");
    expect_ground(client, 35, 0);
    ask(client, "export mission joined.mis");
    ask(client, "set East.margin \"\""); /* as 1.0 stored it */
    ask(client, "export mission apart.mis");
    stop_serving(host);

    host = serve(WORDS("joined.mis"));
    expect_ground(start_ctl(host, NULL), 35, 0);
    stop_serving(host);

    const char *text = (const char *)file_content("apart.mis").data, *field = strstr(text, "margin = \"0 0 0 0\";");
    assert_non_null(field);
    write_text_file("old.mis", text_of("%.*s%s", (int)(field - text), text, strchr(field, ';') + 1));
    host = serve(WORDS("old.mis"));
    client = start_ctl(host, NULL);
    assert_contains(process_errors(host.server),
                    "East keeps the ground that version 1.0 read, with its trench to West");
    ask(client, "reload");
    assert_near(ask_height(client, 35, 0), BELOW_M, 0);
    ask(client, "reload upgrade=1");
    expect_ground(client, 35, 0);
    ask(client, "reload");
    expect_ground(client, 35, 0);
    stop_serving(host);
}

RUN_CASES(CASE(new_tiles_join_on_every_side_and_at_corners_but_not_across_a_gap),
          CASE(an_export_keeps_the_tiles_as_they_lie_and_an_upgrade_joins_those_of_version_1_0))

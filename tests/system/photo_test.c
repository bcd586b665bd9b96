/* A photograph through the real programs. */
#include "support/mission_files.h"
#include "support/photos.h"

static void expect_color(process *client, double x, double y, const uint8_t rgb[3], double strength) {
    json_t *answer = ask(client, "color %g %g", x, y);
    assert_near(number_in(answer, "strength"), strength, 0.003);
    for (size_t i = 0; i < 3; i++)
        assert_near(json_number_value(json_array_get(json_object_get(answer, "color"), i)), rgb[i], 3);
}

static const uint8_t NOTHING[3] = {0};

TEST(an_uploaded_photograph_survives_undo_a_restart_and_an_export) {
    save_flat_land("land.tif");
    save_photo("a.tif", (test_photo){.x_m = 3, .side = 200, .epsg = 3857});
    save_mission("new TerrainStamp() { file = \"land.tif\"; };");
    work own = work_begin("test.mis", "test.world");
    expect_color(own.client, 2, 2, NOTHING, 0);
    assert_contains(ask_error(own.client, "new TerrainPhoto P"), "has no file");
    assert_contains(ask_error(own.client, "new TerrainPhoto P file=land.tif"), "not a photograph");
    WORK(own, "new TerrainPhoto P file=a.tif");
    expect_color(own.client, 2, 2, PHOTO_QUARTERS[3], 1);
    WORK(own, "undo");
    expect_color(own.client, 2, 2, NOTHING, 0);
    WORK(own, "redo", "tint -8 -8 3 10 20 30 hardness=1", "paint 8 -8 3 Rock hardness=1", "export mission out.mis");
    expect_color(own.client, -8, -8, (uint8_t[]){10, 20, 30}, 1);
    expect_color(own.client, 8, -8, NOTHING, 0);
    assert_near(number_in(ask(own.client, "verify"), "mismatches"), 0, 0);
    WORK(own, "export mission test.mis");
    assert_false(work_reload(own));
    const char *edge = answer_text(ask(own.client, "color 0.03 0.02"));
    work_end(own);
    assert_int_equal(process_finish(process_start(WORDS("terrane-server", "test.world", "--check"), NULL), 0), 0);

    for (int i = 0; i < 2; i++) {
        own = i ? work_begin("out.mis", "out.world") : work_begin("test.mis", "test.world");
        assert_string_equal(answer_text(ask(own.client, "color 0.03 0.02")), edge);
        work_end(own);
    }
}

TEST(a_changed_file_is_reloaded_at_its_new_place) {
    save_flat_land("land.tif");
    save_photo("a.tif", (test_photo){0});
    save_mission("new TerrainStamp() { file = \"land.tif\"; }; new TerrainPhoto(P) { file = \"a.tif\"; };");
    work own = work_begin("test.mis", "test.world");
    save_photo("a.tif", (test_photo){.x_m = -30, .side = 80});
    assert_true(work_reload(own));
    expect_color(own.client, 2, 2, NOTHING, 0);
    expect_color(own.client, -39, 2, PHOTO_QUARTERS[2], 1);
    WORK(own, "set P.position \"-29.8 0\"");
    expect_color(own.client, -18.75, 2, NOTHING, 0); /* 1.05 m past its edge */
    save_photo("far.tif", (test_photo){.y_m = -3e6});
    assert_contains(ask_error(own.client, "new TerrainPhoto Far file=far.tif"), "far.tif lies 3000 km from");
    work_end(own);
}

TEST(an_exported_photograph_has_its_colours_and_its_place) {
    save_flat_land("land.tif");
    save_photo("a.tif", (test_photo){.x_m = 3, .side = 300});
    save_mission("new TerrainStamp(Land) { file = \"land.tif\"; }; new TerrainPhoto(P) { file = \"a.tif\"; };");
    work own = work_begin("test.mis", "test.world");
    assert_contains(ask_error(own.client, "export photo b.tif Land"), "expected a TerrainPhoto");
    assert_near(number_in(ask(own.client, "export photo b.tif P"), "width"), 300, 0);
    WORK(own, "delete P", "new TerrainPhoto Q file=b.tif");
    assert_string_equal(ask_field(own.client, "Q.position"), "3 0 0");
    for (int i = 0; i < 4; i++) expect_color(own.client, i & 1 ? 30 : -30, i & 2 ? 35 : -35, PHOTO_QUARTERS[i], 1);
    work_end(own);
}

RUN_CASES(CASE(an_exported_photograph_has_its_colours_and_its_place),
          CASE(an_uploaded_photograph_survives_undo_a_restart_and_an_export),
          CASE(a_changed_file_is_reloaded_at_its_new_place))

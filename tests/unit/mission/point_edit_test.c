#include "mission/mission_change.h"
#include "mission/point_edit.h"
#include "support/check.h"

static const char *edited(const char *points, const char *key, const char *value) {
    mission *tree = mission_create();
    object *road = mission_add(tree, &tree->top, 0, "TerrainRoad", "Lane");
    object_set_field(road, "points", points);
    SCOPED(buffer) whole = {0};
    status result = point_edit_apply(road, key, value, &whole, &why);
    mission_destroy(tree);
    return text_of("%s", result == STATUS_OK ? buffer_text(&whole) : why.text);
}

TEST(a_point_is_moved_deleted_and_given_neighbours_by_its_place) {
    const char *line = "0 0 5;\n 10.5 -2 6 8 bridge ;20 0 7;";
    assert_string_equal(edited(line, "points[10.5,-2]", "11 3"), "0 0 5; 11 3; 20 0 7");
    assert_string_equal(edited(line, "Points[ 10.500 -2 ]", ""), "0 0 5; 20 0 7");
    assert_string_equal(edited(line, "points[10.5,-2]", "5 0;*; 15 0"), "0 0 5; 5 0; 10.5 -2 6 8 bridge; 15 0; 20 0 7");
    assert_contains(edited(line, "points[10.4,-2]", "1 1"), "Lane has no point at 10.4 -2");
    assert_contains(edited(line, "points[1]", "1 1"), "give its X and Y");
}

TEST(a_loop_stays_closed_when_its_end_moves) {
    const char *loop = "0 0; 9 0; 9 9; 0 0";
    assert_string_equal(edited(loop, "points[0,0]", "1 1"), "1 1; 9 0; 9 9; 1 1");
    assert_string_equal(edited(loop, "points[0,0]", "*; 4 0"), "0 0; 4 0; 9 0; 9 9; 0 0");
    assert_contains(edited(loop, "points[0,0]", ""), "passes 0 0 twice");
}

TEST(a_point_that_is_repeated_without_end_is_refused_at_the_limit) {
    SCOPED(buffer) wide = {0}, stars = {0};
    buffer_print(&wide, "0 %1000000d; 5 5", 0);
    for (int i = 0; i < 1000000; i++) buffer_append(&stars, "*;", 2);
    assert_contains(edited(buffer_text(&wide), "points[0,0]", buffer_text(&stars)), "the limit of 8 MiB");
}

/* Of few letters, so that the two texts have much in common in every way. */
static const char *make_text(uint32_t *seed) {
    char text[16] = "";
    *seed = *seed * 1664525 + 1013904223;
    for (uint32_t i = 0, size = *seed >> 28; i < size; i++) {
        *seed = *seed * 1664525 + 1013904223;
        text[i] = "11;2"[*seed >> 30];
    }
    return text_of("%s", text);
}

TEST(a_change_that_is_cut_to_its_part_goes_forwards_and_back) {
    mission *tree = mission_create();
    object *road = mission_add(tree, &tree->top, 1, "TerrainRoad", "");
    int parts = 0;
    for (uint32_t seed = 1, round = 0; round < 5000; round++) {
        const char *before = make_text(&seed), *after = make_text(&seed);
        SCOPED(buffer) written = {0};
        mission_change_write_part(
            &written, &(mission_change){CHANGE_FIELD, 1, "points", {.text = before}, .after = {.text = after}});
        wire_reader in = wire_open(buffer_bytes(&written));
        mission_change change = mission_change_read(&in), back = mission_change_reverse(change);
        assert_true(wire_finish(&in));
        parts += change.is_part && strlen(change.after.text) < strlen(after);
        object_set_field(road, "points", before);
        assert_int_equal(mission_change_apply(&change, tree), STATUS_OK);
        assert_string_equal(object_text(road, "points"), after);
        assert_int_equal(mission_change_apply(&back, tree), STATUS_OK);
        assert_string_equal(object_text(road, "points"), before);
    }
    assert_true(parts > 500);
    mission_destroy(tree);
}

TEST(one_point_among_thousands_takes_a_few_bytes_and_fits_no_other_list) {
    SCOPED(buffer) before = {0}, after = {0}, written = {0};
    for (int i = 0; i < 5000; i++) {
        buffer_print(&before, "%d 0 10; ", 10 * i);
        buffer_print(&after, "%d %d 10; ", 10 * i, i == 2500 ? 7 : 0);
    }
    mission_change_write_part(
        &written,
        &(mission_change){
            CHANGE_FIELD, 1, "points", {.text = buffer_text(&before)}, .after = {.text = buffer_text(&after)}});
    assert_in_range(written.size, 1, 48);
    wire_reader in = wire_open(buffer_bytes(&written));
    mission_change change = mission_change_read(&in);
    mission *tree = mission_create();
    object_set_field(mission_add(tree, &tree->top, 1, "TerrainRoad", ""), "points", "0 0 10; 25000 0 10");
    assert_int_equal(mission_change_apply(&change, tree), STATUS_NOT_FOUND);
    mission_destroy(tree);
}

RUN_CASES(CASE(a_point_is_moved_deleted_and_given_neighbours_by_its_place),
          CASE(a_loop_stays_closed_when_its_end_moves),
          CASE(a_point_that_is_repeated_without_end_is_refused_at_the_limit),
          CASE(a_change_that_is_cut_to_its_part_goes_forwards_and_back),
          CASE(one_point_among_thousands_takes_a_few_bytes_and_fits_no_other_list))

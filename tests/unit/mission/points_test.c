/* Lists of points, and the curve through them. */
#include "base/bounds.h"
#include "base/numbers.h"
#include "mission/spline.h"
#include "support/check.h"

#include <stdio.h>

static const char *rewritten(const char *text) {
    SCOPED(point_list) points = {0};
    SCOPED(buffer) out = {0};
    assert_ok(point_list_read(text, &points, &why));
    point_list_write(&points, &out);
    return text_of("%s", buffer_text(&out));
}

/* "" if it is accepted. */
static const char *complaint(class_id kind, const char *key, const char *text) {
    return field_value_parse(schema_find_field(kind, key), text, &(field_value){0}, &why) == STATUS_OK ? "" : why.text;
}

static spline curve_of(const char *points) {
    spline curve = {.width = 6};
    assert_ok(point_list_read(points, &curve.points, &why));
    return curve;
}

TEST(points_are_read_as_people_type_them) {
    static const char *const cases[][2] = {
        {"0 0;10 -5.25 3", "0 0; 10 -5.25 3"},
        {" 1 2 - 8 ;\n\t3 4 5 - BRIDGE; 6 7 - - tunnel; ;", "1 2 - 8; 3 4 5 - bridge; 6 7 - - tunnel"},
        {"1,2,3; 4, 5; 6\xc2\xa0"
         "7",
         "1 2 3; 4 5; 6 7"},
        {"1 2 bridge; 3 4 5 tunnel; 6 7 - - -", "1 2 - - bridge; 3 4 5 - tunnel; 6 7"},
        {"+1e3 .5 -0; 0.1234567890123456 -0.001", "1000 0.5 0; 0.1234567890123456 -0.001"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_string_equal(rewritten(cases[i][0]), cases[i][1]);
}

TEST(numbers_are_read_and_written_as_the_c_library_would) {
    uint64_t seed = 1;
    SCOPED(buffer) written = {0};
    for (int i = 0; i < 20000; i++) {
        char text[64];
        snprintf(text, sizeof text, "%.*f", i % 14, random_between(&seed, -2e6, 2e6) / (1 << i % 23));
        const char *cursor = text;
        double read;
        assert_true(point_list_scan_number(&cursor, &read) && !*cursor && read == strtod(text, NULL));
        written.size = 0;
        point_list_write_number(read, &written);
        assert_true(strtod(buffer_text(&written), NULL) == read);
    }
}

TEST(a_bad_line_is_refused_with_its_place) {
    static const char *const cases[][2] = {{"5 5", "has one point"},
                                           {";", "has no points"},
                                           {"0 0; 7 8; 7 8 3; 9 9", "repeats the place 7 8 in points 2 and 3"},
                                           {"0 0; nan 1", "\"nan 1\" as point 2"},
                                           {"0 0; 1 1 inf", "as point 2"},
                                           {"0 0; 1", "as point 2"},
                                           {"0 0; - 1", "as point 2"},
                                           {"0 0; 1 1 1 1 1", "as point 2"},
                                           {"0 0 0 6 viaduct; 1 1", "as point 1"},
                                           {"0 0 bridge 4; 1 1", "as point 1"},
                                           {"0 0; 1x 1", "as point 2"},
                                           {"0,5 1,5; 3 3", "write decimals with a point"},
                                           {"0 0; 3000000 0", "the world ends"},
                                           {"0 0; 1 0 600000", "at a height of 600000"},
                                           {"0 0 - 0; 1 0", "a width of 0 at point 1"},
                                           {"-2000000 0; 2000000 0", "is 4000 km long"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(complaint(CLASS_TERRAIN_ROAD, "points", cases[i][0]), cases[i][1]);
    assert_string_equal(complaint(CLASS_TERRAIN_ROAD, "points", "0 0; 10 10; 10 0; 0 10; 0 0"), "");
}

TEST(rings_may_hold_islands_but_may_not_cross_or_touch) {
    static const char *const cases[][2] = {{"0 0; 9 0; 9 9; 0 9", ""},
                                           {"0 0; 5 0; 9 0; 9 9; 0 0", ""},
                                           {"0 0; 9 0; 9 9; 0 9; 0 0; 2 2; 3 2; 3 3", ""},
                                           {"0 0; 9 9; 9 0; 0 9", "crosses itself: the edge from point 1 (0 0) meets"},
                                           {"0 0; 5 5; 9 9; 9 0; 5 5; 0 9", "crosses itself"},
                                           {"0 0; 9 0; 9 9; 0 9; 0 0; 2 2; 12 2; 3 3", "crosses itself"},
                                           {"0 0; 5 0; 9 0", "crosses itself"},
                                           {"0 0; 9 0; 9 0; 0 9", "repeats the place 9 0"},
                                           {"0 0; 9 0", "a ring of 2 points"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *said = complaint(CLASS_TERRAIN_LAKE, "outline", cases[i][0]);
        CHECK(*cases[i][1] ? strstr(said, cases[i][1]) != NULL : !*said, "%s gave \"%s\"", cases[i][0], said);
    }
}

TEST(a_ring_may_have_a_hundred_thousand_points_and_no_more) {
    SCOPED(buffer) text = {0};
    for (int i = 0; i < POINTS_MAX_COUNT; i++) {
        double turn = 2 * PI * i / POINTS_MAX_COUNT, radius = 20000 + 3 * (i % 2);
        buffer_print(&text, "%.0f %.0f;", 10 * radius * cos(turn), 10 * radius * sin(turn));
    }
    assert_string_equal(complaint(CLASS_TERRAIN_LAKE, "outline", buffer_text(&text)), "");
    buffer_print(&text, "1 1");
    assert_contains(complaint(CLASS_TERRAIN_LAKE, "outline", buffer_text(&text)), "limit of 100000 points");
}

TEST(points_on_a_circle_give_that_circle_without_a_corner) {
    SCOPED(buffer) text = {0};
    for (int i = 0; i <= 12; i++)
        buffer_print(&text, "%.4f %.4f 0;", 100 * cos(i % 12 * PI / 6), 100 * sin(i % 12 * PI / 6));
    SCOPED(spline) curve = curve_of(buffer_text(&text));
    SCOPED(station_list) stations = {0};
    for (size_t stretch = 0; stretch < 12; stretch++) {
        spline_trace(&curve, stretch, &stations);
        assert_true(stations.items[0].x == curve.points.items[stretch].x);
        for (const station *each = stations.items; each < stations.items + stations.count; each++) {
            assert_near(hypot(each->x, each->y), 100, 0.1);
            assert_near((each->x * each->east + each->y * each->north) / 100, 0, 0.01);
        }
    }
    double length_m, steepest;
    spline_measure(&curve, &length_m, &steepest);
    assert_near(length_m, 200 * PI, 0.5);
}

TEST(uneven_spacing_makes_no_overshoot) {
    SCOPED(spline) curve = curve_of("0 0 0 4; 1000 0 0 4; 1000 5 1 20; 1000 900 1.5 20");
    SCOPED(station_list) stations = {0};
    for (size_t stretch = 0; stretch < 3; stretch++) {
        const control_point *ends = &curve.points.items[stretch];
        spline_trace(&curve, stretch, &stations);
        for (const station *each = stations.items + 1; each < stations.items + stations.count; each++) {
            CHECK(each->y > -1.5 && each->x < 1001.5, "it swings out to %g %g", each->x, each->y);
            assert_true(each->z >= each[-1].z && each->z <= ends[1].z);
            assert_true(each->width >= each[-1].width && each->width <= ends[1].width);
        }
    }
}

TEST(a_stretch_depends_on_two_points_to_either_side) {
    SCOPED(spline) one = curve_of("0 0 0; 20 9 1; 45 0 3; 60 20 4; 90 9 6; 99 40 7; 130 30 9");
    SCOPED(spline) other = curve_of("0 -50 9; 20 9 1; 45 0 3; 60 20 4; 90 9 6; 99 40 7; 130 30 9");
    SCOPED(station_list) first = {0}, second = {0};
    spline_trace(&one, 3, &first);
    spline_trace(&other, 3, &second);
    assert_int_equal(first.count, second.count);
    assert_memory_equal(first.items, second.items, first.count * sizeof(station));
}

TEST(a_profile_holds_only_for_the_stretches_that_it_was_made_for) {
    SCOPED(spline) made = curve_of("0 0 0; 100 0 0; 200 0 0; 300 0 0; 400 0 0");
    made.first_rise = memcpy(memory_alloc(5, sizeof(uint32_t)), (uint32_t[]){0, 1, 2, 2, 3}, 5 * sizeof(uint32_t));
    for (int i = 1; i <= 3; i++) ARRAY_PUSH(&made.rises, i);
    SCOPED(buffer) profile = {0};
    spline_write_profile(&made, &profile);
    mission *objects = mission_create();
    object *road = mission_add(objects, &objects->top, 0, "TerrainRoad", "R");
    object_set_field(road, "profile", buffer_text(&profile));
    object_set_field(road, "points", "-100 0 0; 0 0 0; 100 0 0; 200 0 0.5; 300 0 0; 400 0 0");
    SCOPED(spline) read = {0};
    SCOPED(station_list) stations = {0};
    assert_true(spline_read(road, &read));
    const double middles[] = {0, 1, 0.25, 0.25, 3};
    for (size_t stretch = 0; stretch < 5; stretch++) {
        spline_trace(&read, stretch, &stations);
        assert_near(station_list_at(&stations, 50).z, middles[stretch], 0.01);
    }
    mission_destroy(objects);
}

RUN_CASES(CASE(points_are_read_as_people_type_them), CASE(numbers_are_read_and_written_as_the_c_library_would),
          CASE(a_bad_line_is_refused_with_its_place), CASE(rings_may_hold_islands_but_may_not_cross_or_touch),
          CASE(a_ring_may_have_a_hundred_thousand_points_and_no_more),
          CASE(points_on_a_circle_give_that_circle_without_a_corner), CASE(uneven_spacing_makes_no_overshoot),
          CASE(a_stretch_depends_on_two_points_to_either_side),
          CASE(a_profile_holds_only_for_the_stretches_that_it_was_made_for))

/* Water pages: their bytes, and the water between their samples. */
#include "base/numbers.h"
#include "support/check.h"
#include "terrain/any_page.h"

/* A lake in the west, and a river that runs north-east out of it. */
static water_page *lake_and_river(double level_m) {
    water_page *page = test_memory(sizeof *page);
    for (int y = 0; y < PAGE_SIDE; y++) {
        for (int x = 0; x < PAGE_SIDE; x++) {
            double offset = (y - x) / sqrt(2), in_lake = 40 - hypot(x, y - 20);
            water_blend river = {7, level_m - 0.01 * (x + y), 2, 4 - fabs(offset), offset, {1, 1}};
            water_blend lake = {900000, level_m, 5, MIN(in_lake, 2.0), .offset = 9};
            if (in_lake > -1.5 || river.inside > -1.5)
                page->samples[y * PAGE_SIDE + x] = water_sample_make(in_lake > -1.5 ? &lake : &river);
        }
    }
    return page;
}

static size_t expect_round_trip(const water_page *before, const water_page *after) {
    SCOPED(buffer) packed = {0};
    water_page *read = test_memory(sizeof *read);
    if (before) {
        *read = *before;
        assert_true(any_delta_encode(PAGE_WATER, NULL, before, after, &packed));
    } else {
        any_page_encode(PAGE_WATER, NULL, after, &packed);
    }
    assert_int_equal((before ? any_delta_apply : any_page_decode)(PAGE_WATER, NULL, buffer_bytes(&packed), read),
                     STATUS_OK);
    assert_memory_equal(read, after, sizeof *read);
    return packed.size;
}

TEST(a_page_costs_by_its_shores_and_a_dry_one_nothing) {
    water_page *dry = test_memory(sizeof *dry), *open = test_memory(sizeof *open);
    for (int i = 0; i < PAGE_SAMPLES; i++) open->samples[i] = (water_sample){1234567, 42, 50, 64, .offset = INT8_MAX};
    assert_int_equal(expect_round_trip(NULL, dry), 0);
    assert_in_range(expect_round_trip(NULL, open), 1, 50);
    assert_in_range(expect_round_trip(NULL, lake_and_river(1500)), 1, 2000);
    expect_round_trip(lake_and_river(1500), lake_and_river(-3));
    assert_in_range(expect_round_trip(lake_and_river(1500), dry), 1, 400);
}

TEST(samples_at_their_limits_survive_and_one_beyond_is_refused) {
    water_page *page = test_memory(sizeof *page);
    for (int i = 0; i < PAGE_SAMPLES / 8; i++) {
        double sign = scramble((uint32_t)i) & 1 ? 1e9 : -1e9;
        page->samples[i] =
            water_sample_make(&(water_blend){i % 97 ? UINT32_MAX : 1, sign, -sign, sign, -sign, {sign, -sign}});
    }
    expect_round_trip(NULL, page);
    const water_sample wrong[] = {{HEIGHT_MAX_MM + 1, .body = 1},
                                  {5, .body = 0},
                                  {0, 1, .flow = {0, WATER_MAX_FLOW + 1}},
                                  {0, 1, .inside = INT8_MIN}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        SCOPED(buffer) packed = {0};
        *page = (water_page){{wrong[i]}};
        any_page_encode(PAGE_WATER, NULL, page, &packed);
        assert_int_equal(any_page_decode(PAGE_WATER, NULL, buffer_bytes(&packed), page), STATUS_MALFORMED);
    }
}

TEST(a_river_narrower_than_a_cell_keeps_its_course_and_width) {
    water_sample corners[4]; /* it runs north along u = 0.25, and is 0.2 wide */
    for (int i = 0; i < 4; i++) {
        double offset = 0.25 - (i & 1);
        corners[i] = water_sample_make(&(water_blend){3, i < 2 ? 10 : 9, 1, 0.1 - fabs(offset), offset, {0, 2}});
    }
    for (int step = 0; step <= 20; step++) {
        water_blend found = water_blend_cell(corners, step / 20.0, 0.3);
        assert_near(found.inside, 0.1 - fabs(step / 20.0 - 0.25), 0.02);
        assert_near(found.surface_m, 9.7, 1e-9);
    }
}

TEST(waters_on_either_side_of_a_dam_do_not_run_into_each_other) {
    const water_sample high = {20000, 1, 0, 16, .offset = INT8_MAX}, low = {5000, 2, 0, 16, .offset = INT8_MAX};
    const water_sample corners[] = {high, low, high, low};
    assert_near(water_blend_cell(corners, 0.4, 0.5).surface_m, 20, 1e-9);
    assert_near(water_blend_cell(corners, 0.6, 0.5).surface_m, 5, 1e-9);
}

RUN_CASES(CASE(a_page_costs_by_its_shores_and_a_dry_one_nothing),
          CASE(samples_at_their_limits_survive_and_one_beyond_is_refused),
          CASE(a_river_narrower_than_a_cell_keeps_its_course_and_width),
          CASE(waters_on_either_side_of_a_dam_do_not_run_into_each_other))

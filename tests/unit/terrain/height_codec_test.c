#include "base/bounds.h"
#include "support/rasters.h"
#include "terrain/any_page.h"

static height_page *rolling_page(uint64_t seed, uint32_t roughness_steps) {
    height_page *page = test_memory(sizeof *page);
    page->step_mm = 10;
    for (int i = 0; i < PAGE_SAMPLES; i++) {
        int x = i % PAGE_SIDE, y = i / PAGE_SIDE;
        page->mm[i] =
            10 * ((int32_t)(900 * sin(x / 20.0) * cos(y / 30.0)) + (int32_t)random_below(&seed, roughness_steps));
    }
    return page;
}

static size_t expect_round_trip(const height_page *page) {
    grid_codec *codec = grid_codec_create();
    buffer packed = {0};
    any_page_encode(PAGE_HEIGHT, codec, page, &packed);
    height_page *decoded = test_memory(sizeof *decoded);
    assert_int_equal(any_page_decode(PAGE_HEIGHT, codec, buffer_bytes(&packed), decoded), STATUS_OK);
    assert_memory_equal(decoded, page, sizeof *page);
    size_t size = packed.size;
    buffer_free(&packed);
    grid_codec_destroy(codec);
    return size;
}

TEST(pages_of_any_roughness_come_back_exactly_with_their_holes) {
    for (uint32_t roughness = 1; roughness < 40000000; roughness *= 7) {
        height_page *page = rolling_page(roughness, roughness);
        page->holes[roughness % sizeof page->holes] = 0x81;
        expect_round_trip(page);
    }
}

TEST(the_worst_page_fits_the_limit_of_the_wire) {
    height_page *page = test_memory(sizeof *page);
    uint64_t seed = 3;
    page->step_mm = 1;
    for (int i = 0; i < PAGE_SAMPLES; i++)
        page->mm[i] = (int32_t)random_below(&seed, 2 * HEIGHT_MAX_MM) - HEIGHT_MAX_MM;
    for (size_t i = 0; i < sizeof page->holes; i++) page->holes[i] = (uint8_t)random_below(&seed, 256);
    assert_true(expect_round_trip(page) <= PAGE_MAX_PACKED_BYTES);
}

TEST(smooth_ground_is_small_and_level_ground_next_to_nothing) {
    assert_true(expect_round_trip(rolling_page(1, 1)) * 8 <
                3 * PAGE_SAMPLES); /* rounding alone leaves errors of about 2 bits */
    height_page *level = rolling_page(1, 1);
    for (int i = 0; i < PAGE_SAMPLES; i++) level->mm[i] = -123450;
    assert_true(expect_round_trip(level) < 16);
}

TEST(quantizing_moves_no_height_by_more_than_half_a_step) {
    height_page *page = test_memory(sizeof *page);
    const int32_t given[] = {4, 5, -5, -6, 14994, INT32_MAX, INT32_MIN};
    const int32_t expected[] = {0, 10, 0, -10, 14990, HEIGHT_MAX_MM, -HEIGHT_MAX_MM};
    memcpy(page->mm, given, sizeof given);
    heights_quantize(page->mm, COUNT_OF(given), 10);
    assert_memory_equal(page->mm, expected, sizeof expected);
    assert_int_equal(height_page_step_mm(10, 3), 80);
    assert_int_equal(height_page_step_mm(10, 14), 320);
}

TEST(a_delta_leads_to_the_new_page_and_costs_only_what_changed) {
    grid_codec *codec = grid_codec_create();
    height_page *before = rolling_page(5, 200), *after = rolling_page(5, 200);
    buffer delta = {0};
    assert_false(any_delta_encode(PAGE_HEIGHT, codec, before, after, &delta));
    for (int i = 0; i < 25; i++) after->mm[(123 + i / 5) * PAGE_SIDE + 123 + i % 5] -= 70 * i;
    assert_true(any_delta_encode(PAGE_HEIGHT, codec, before, after, &delta));
    assert_true(delta.size < 60);
    assert_int_equal(any_delta_apply(PAGE_HEIGHT, codec, buffer_bytes(&delta), before), STATUS_OK);
    assert_memory_equal(before, after, sizeof *after);
    buffer_free(&delta);
    grid_codec_destroy(codec);
}

static size_t delta_size(const height_page *before, const height_page *after) {
    grid_codec *codec = grid_codec_create();
    buffer delta = {0};
    height_page *copy = memcpy(test_memory(sizeof *copy), before, sizeof *copy);
    if (any_delta_encode(PAGE_HEIGHT, codec, before, after, &delta))
        assert_int_equal(any_delta_apply(PAGE_HEIGHT, codec, buffer_bytes(&delta), copy), STATUS_OK);
    assert_memory_equal(copy, after, sizeof *after);
    size_t size = delta.size;
    buffer_free(&delta);
    grid_codec_destroy(codec);
    return size;
}

TEST(a_delta_opens_and_closes_holes) {
    height_page *before = rolling_page(5, 200), *after = rolling_page(5, 200);
    before->holes[700] = 0x0f;
    after->holes[700] = 0x3c;
    assert_in_range(delta_size(before, after), 1, 12);
    after->holes[sizeof after->holes - 1] = 0x80;
    after->mm[0] += 10;
    assert_in_range(delta_size(before, after), 1, 40);
}

TEST(a_dab_of_20_m_radius_costs_under_700_bytes_over_ten_levels) {
    uint64_t seed = 4;
    size_t total = 0;
    for (int level = 0; level < 10; level++) {
        height_page *before = test_memory(sizeof *before), *after = test_memory(sizeof *after);
        before->step_mm = after->step_mm = height_page_step_mm(10, level);
        for (int i = 0; i < PAGE_SAMPLES; i++) {
            int x = i % PAGE_SIDE - 64, y = i / PAGE_SIDE - 64;
            double distance_m = hypot(ldexp(x, level) - 0.3, ldexp(y, level) - 0.4);
            before->mm[i] = (int32_t)random_below(&seed, 5000);
            after->mm[i] = before->mm[i] + (int32_t)(2000 * smoothstep(1 - distance_m / 20));
        }
        heights_quantize(before->mm, PAGE_SAMPLES, before->step_mm);
        heights_quantize(after->mm, PAGE_SAMPLES, after->step_mm);
        total += delta_size(before, after);
    }
    assert_in_range(total, 100, 700);
}

TEST(terraces_cost_no_more_than_the_slopes_that_they_magnify) {
    height_page *page = rolling_page(1, 1);
    for (int i = 0; i < PAGE_SAMPLES; i++) page->mm[i] = page->mm[i] / 100 * 10;
    size_t gentle = expect_round_trip(page);
    for (int i = 0; i < PAGE_SAMPLES; i++) page->mm[i] *= 39;
    assert_in_range(expect_round_trip(page), 1, gentle * 3 / 2);
}

TEST(lidar_takes_under_4_2_bits_a_sample) {
    const char *const files[] = {"carrizo_fault_2m", "nrw_flat_1m", "oso_landslide_1.83m", "slovenia_TM1_564_146_1m"};
    height_page *page = rolling_page(1, 1);
    double mean_bits = 0;
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        test_raster ground = raster_load(data_file(text_of("dem/lidar/%s.tif", files[f])));
        int across = ground.width / PAGE_SIDE, count = across * (ground.height / PAGE_SIDE);
        for (int n = 0; n < count; n++) {
            int west = n % across * PAGE_SIDE, south = (n / across + 1) * PAGE_SIDE - 1;
            for (int i = 0; i < PAGE_SAMPLES; i++)
                page->mm[i] =
                    10 * (int32_t)lround(100 * raster_at(&ground, west + i % PAGE_SIDE, south - i / PAGE_SIDE));
            mean_bits += 8.0 * (double)expect_round_trip(page) / PAGE_SAMPLES / count / 4;
        }
    }
    CHECK(mean_bits < 4.2, "%.3f bits a sample", mean_bits);
}

RUN_CASES(CASE(pages_of_any_roughness_come_back_exactly_with_their_holes),
          CASE(the_worst_page_fits_the_limit_of_the_wire),
          CASE(smooth_ground_is_small_and_level_ground_next_to_nothing),
          CASE(quantizing_moves_no_height_by_more_than_half_a_step),
          CASE(a_delta_leads_to_the_new_page_and_costs_only_what_changed), CASE(a_delta_opens_and_closes_holes),
          CASE(a_dab_of_20_m_radius_costs_under_700_bytes_over_ten_levels),
          CASE(terraces_cost_no_more_than_the_slopes_that_they_magnify), CASE(lidar_takes_under_4_2_bits_a_sample))

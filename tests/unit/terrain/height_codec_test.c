#include "base/bounds.h"
#include "support/check.h"
#include "terrain/height_codec.h"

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
    height_page_encode(codec, page, &packed);
    height_page *decoded = test_memory(sizeof *decoded);
    assert_int_equal(height_page_decode(codec, buffer_bytes(&packed), decoded), STATUS_OK);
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
    assert_false(height_delta_encode(codec, before, after, &delta));
    for (int i = 0; i < 25; i++) after->mm[(123 + i / 5) * PAGE_SIDE + 123 + i % 5] -= 70 * i;
    assert_true(height_delta_encode(codec, before, after, &delta));
    assert_true(delta.size < 60);
    assert_int_equal(height_delta_apply(codec, buffer_bytes(&delta), before), STATUS_OK);
    assert_memory_equal(before, after, sizeof *after);
    buffer_free(&delta);
    grid_codec_destroy(codec);
}

TEST(every_truncation_is_refused_and_no_damage_breaks_the_limits) {
    grid_codec *codec = grid_codec_create();
    height_page *page = rolling_page(7, 1), *out = rolling_page(8, 2);
    buffer packed[2] = {{0}};
    height_page_encode(codec, page, &packed[0]);
    assert_true(height_delta_encode(codec, out, page, &packed[1]));
    uint64_t seed = 9;
    for (int form = 0; form < 2; form++) {
        status (*decode)(grid_codec *, bytes, height_page *) = form ? height_delta_apply : height_page_decode;
        for (size_t size = 0; size < packed[form].size; size++) {
            assert_int_equal(decode(codec, (bytes){packed[form].data, size}, out), STATUS_MALFORMED);
        }
        for (int round = 0; round < 300; round++) {
            uint8_t *byte = &packed[form].data[random_below(&seed, 40)], kept = *byte;
            *byte = (uint8_t)random_below(&seed, 256);
            *out = *page;
            bool accepted = decode(codec, buffer_bytes(&packed[form]), out) == STATUS_OK;
            for (int i = 0; accepted && i < PAGE_SAMPLES; i++) CHECK(abs(out->mm[i]) <= HEIGHT_MAX_MM, "out of range");
            *byte = kept;
        }
        buffer_free(&packed[form]);
    }
    grid_codec_destroy(codec);
}

RUN_CASES(CASE(pages_of_any_roughness_come_back_exactly_with_their_holes),
          CASE(the_worst_page_fits_the_limit_of_the_wire),
          CASE(smooth_ground_is_small_and_level_ground_next_to_nothing),
          CASE(quantizing_moves_no_height_by_more_than_half_a_step),
          CASE(a_delta_leads_to_the_new_page_and_costs_only_what_changed),
          CASE(every_truncation_is_refused_and_no_damage_breaks_the_limits))

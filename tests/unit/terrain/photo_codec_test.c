#include "support/check.h"

#include "base/numbers.h"
#include "terrain/any_page.h"

typedef double level_rule(int32_t x, int32_t y, int channel);

static photo_page *make_page(level_rule *level_at, int32_t west) {
    photo_page *page = test_memory(sizeof *page);
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        for (int c = 0; c < 3; c++) page->rgba[i][c] = (uint8_t)level_at(west + i % PAGE_SIDE, i / PAGE_SIDE, c);
        page->rgba[i][3] = UINT8_MAX;
    }
    photo_page_set_colors(page, page->rgba, 1);
    return page;
}

static double noise(int32_t x, int32_t y, int channel) {
    return scramble((uint32_t)((y * 4096 + x) * 3 + channel)) % 2 * 255;
}

/* In integers, so that it is the same everywhere. */
static double meadow(int32_t x, int32_t y, int channel) {
    int32_t level = 40 + 20 * channel + (x + 2 * y) / 8;
    for (int32_t size = 1; size <= 8; size *= 2)
        level += (int32_t)(scramble((uint32_t)(y / size * 4096 + x / size + size)) % 16);
    return level;
}

TEST(errors_are_small_and_make_no_step_between_pages) {
    const photo_page *west = make_page(meadow, 0), *east = make_page(meadow, PAGE_SIDE);
    double squares = 0, step = 0;
    for (int32_t i = 0; i < PAGE_SAMPLES; i++)
        squares += pow(west->rgba[i][1] - meadow(i % PAGE_SIDE, i / PAGE_SIDE, 1), 2);
    assert_near(sqrt(squares / PAGE_SAMPLES), 0, 3.5);
    assert_in_range(west->code_size, 1, PAGE_SAMPLES * 3 / 8);
    for (int32_t y = 0; y < PAGE_SIDE; y++) {
        step += east->rgba[y * PAGE_SIDE][1] - meadow(PAGE_SIDE, y, 1) -
                (west->rgba[y * PAGE_SIDE + PAGE_SIDE - 1][1] - meadow(PAGE_SIDE - 1, y, 1));
    }
    assert_near(step / PAGE_SIDE, 0, 1);
}

TEST(the_worst_page_fits_and_arrives_as_it_was_made) {
    photo_page *page = make_page(noise, 0), *copy = test_memory(sizeof *copy);
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) page->rgba[i][3] = (uint8_t)scramble((uint32_t)i);
    grid_codec *codec = grid_codec_create();
    SCOPED(buffer) packed = {0};
    any_page_encode(PAGE_PHOTO, codec, page, &packed);
    assert_in_range(packed.size, 1, PAGE_MAX_PACKED_BYTES);
    assert_int_equal(any_page_decode(PAGE_PHOTO, codec, buffer_bytes(&packed), copy), STATUS_OK);
    assert_memory_equal(page->rgba, copy->rgba, sizeof page->rgba);
    grid_codec_destroy(codec);
}

/* Worlds store such codes, and `verify` compares what two machines make of one. */
TEST(a_code_and_its_pixels_never_change) {
    assert_int_equal(any_page_hash(PAGE_PHOTO, make_page(meadow, 0)), 0xda95e3dd37d6ffd7);
}

RUN_CASES(CASE(errors_are_small_and_make_no_step_between_pages), CASE(the_worst_page_fits_and_arrives_as_it_was_made),
          CASE(a_code_and_its_pixels_never_change))

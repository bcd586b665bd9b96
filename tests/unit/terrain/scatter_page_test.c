#include "support/check.h"
#include "terrain/any_page.h"

static scatter_page *make_noise(uint64_t seed) {
    scatter_page *page = test_memory(sizeof *page);
    for (size_t i = 0; i < sizeof *page; i++) ((uint8_t *)page)[i] = (uint8_t)random_below(&seed, 256);
    return page;
}

TEST(a_page_of_noise_fits_a_message_and_reads_back_as_does_its_delta) {
    grid_codec *codec = grid_codec_create();
    scatter_page *first = make_noise(1), *second = make_noise(2), *read = test_memory(sizeof *read);
    SCOPED(buffer) whole = {0}, delta = {0};
    any_page_encode(PAGE_SCATTER, codec, first, &whole);
    assert_true(any_delta_encode(PAGE_SCATTER, codec, first, second, &delta));
    assert_in_range(whole.size, 1, PAGE_MAX_WHOLE_BYTES);
    assert_int_equal(any_page_decode(PAGE_SCATTER, codec, buffer_bytes(&whole), read), STATUS_OK);
    assert_memory_equal(read, first, sizeof *read);
    assert_int_equal(any_delta_apply(PAGE_SCATTER, codec, buffer_bytes(&delta), read), STATUS_OK);
    assert_memory_equal(read, second, sizeof *read);
    grid_codec_destroy(codec);
}

RUN_CASES(CASE(a_page_of_noise_fits_a_message_and_reads_back_as_does_its_delta))

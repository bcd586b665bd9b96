/* Deltas of all three kinds, on several bases. Whatever applies leaves a well-formed page, and our own delta between
 * the two pages does the same. */
#include "page_samples.h"

static const any_page *base_page(page_kind kind, page_look look) {
    static any_page bases[PAGE_KIND_COUNT][LOOK_COUNT];
    static bool is_made[PAGE_KIND_COUNT][LOOK_COUNT];
    if (!is_made[kind][look]) page_samples_make(kind, look, &bases[kind][look]);
    is_made[kind][look] = true;
    return &bases[kind][look];
}

static bool run(bytes input) {
    static any_page page, again;
    page_kind kind = (page_kind)fuzz_choose(&input, PAGE_KIND_COUNT);
    const any_page *base = base_page(kind, (page_look)fuzz_choose(&input, LOOK_COUNT));
    page = *base;
    if (any_delta_apply(kind, page_samples_codec(), input, &page) != STATUS_OK) return false;
    page_samples_require_well_formed(kind, &page);

    buffer packed = {0};
    again = *base;
    if (any_delta_encode(kind, page_samples_codec(), base, &page, &packed))
        REQUIRE(any_delta_apply(kind, page_samples_codec(), buffer_bytes(&packed), &again) == STATUS_OK);
    REQUIRE(page_samples_are_equal(kind, &page, &again));
    buffer_free(&packed);
    return true;
}

static void make_seeds(fuzz_seeds *out) {
    static const page_look pairs[][2] = {{LOOK_UNIFORM, LOOK_PATCH},
                                         {LOOK_PATCH, LOOK_UNIFORM},
                                         {LOOK_UNIFORM, LOOK_ROUGH},
                                         {LOOK_TERRACED, LOOK_UNIFORM}};
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
        for (size_t i = 0; i < COUNT_OF(pairs); i++) {
            buffer seed = {0};
            wire_write_unsigned(&seed, kind);
            wire_write_unsigned(&seed, pairs[i][0]);
            any_delta_encode(kind, page_samples_codec(), base_page(kind, pairs[i][0]), base_page(kind, pairs[i][1]),
                             &seed);
            fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
        }
    }
}

const fuzz_target deltas_fuzz = {.run = run, .make_seeds = make_seeds};

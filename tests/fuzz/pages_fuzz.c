/* Pages of all three kinds. Whatever decodes is a well-formed page, and survives being packed again. */
#include "page_samples.h"

static bool run(bytes input) {
    static any_page page, again;
    page_kind kind = (page_kind)fuzz_choose(&input, PAGE_KIND_COUNT);
    /* No bytes stand for a default page; the message around a payload tells its length. */
    if (any_page_decode(kind, page_samples_codec(), input, &page) != STATUS_OK || !input.size) return false;
    page_samples_require_well_formed(kind, &page);

    buffer packed = {0};
    any_page_encode(kind, page_samples_codec(), &page, &packed);
    REQUIRE(packed.size <= PAGE_MAX_WHOLE_BYTES);
    REQUIRE(any_page_decode(kind, page_samples_codec(), buffer_bytes(&packed), &again) == STATUS_OK);
    REQUIRE(page_samples_are_equal(kind, &page, &again));
    buffer_free(&packed);
    return true;
}

static void make_seeds(fuzz_seeds *out) {
    static any_page page;
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
        for (page_look look = 0; look < LOOK_COUNT; look++) {
            buffer seed = {0};
            page_samples_make(kind, look, &page);
            wire_write_unsigned(&seed, kind);
            any_page_encode(kind, page_samples_codec(), &page, &seed);
            fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
        }
    }
}

const fuzz_target pages_fuzz = {run, make_seeds, .max_input_bytes = 8 * KIB};

/* What holds for pages and deltas of every kind. */
#include "base/text.h"
#include "support/check.h"
#include "terrain/any_page.h"

/* Shapes use integers alone, so that golden bytes mean the same everywhere. Each sets one sample of a default page. */
typedef void shape(any_page *page, int i, int x, int y);

static int noise(int i, int limit) {
    return (int)(scramble((uint32_t)i) % (uint32_t)limit);
}

/* Falls from 255 at (40, 50) to 0 at `radius`. */
static int bump(int x, int y, int radius) {
    return MAX(255 - 255 * ((x - 40) * (x - 40) + (y - 50) * (y - 50)) / (radius * radius), 0);
}

static void plain(any_page *page, int i, int x, int y) {
    (void)page, (void)i, (void)x, (void)y;
}

#define SHAPE(name)                                                                                                    \
    static void name(any_page *page, int i, __attribute__((unused)) int x, __attribute__((unused)) int y)

SHAPE(two_metres_up) {
    page->heights.mm[i] = 2000;
}

SHAPE(hills) {
    page->heights.mm[i] = 10 * (x * (128 - x) * y / 300 + noise(i, 2 + x * y / 200));
    page->heights.holes[i / 8] |= (uint8_t)((bump(x, y, 9) > 0) << i % 8);
}

SHAPE(terraces) {
    page->heights.mm[i] = 390 * ((x * x + 3 * y * y + x * y) / 500);
}

SHAPE(mound) {
    page->heights.mm[i] = bump(x, y, 5) ? 10 * ((bump(x, y, 5) + noise(i, 64)) / 64) : 0;
    page->heights.holes[i / 8] |= (uint8_t)((x == y && x > 124) << i % 8);
}

SHAPE(rubble) {
    page->heights.mm[i] = x < 12 && y < 7 ? 10 * (x * y + noise(i, 1 + x * x * x / 9)) : 0;
}

static void mix(splat_sample *out, const int ids[SPLAT_SLOTS], int second, int third, int fourth) {
    const int weights[SPLAT_SLOTS] = {SPLAT_FULL - second - third - fourth, second, third, fourth};
    *out = (splat_sample){{0}, {0}};
    for (int n = 0; n < SPLAT_SLOTS; n++) {
        int slot = 0;
        for (int other = 0; other < SPLAT_SLOTS; other++) slot += weights[other] + (other < n) > weights[n];
        out->ids[slot] = (uint8_t)(weights[n] ? ids[n] : 0);
        out->weights[slot] = (uint8_t)weights[n];
    }
}

SHAPE(one_material) {
    page->splat.samples[i].ids[0] = 7;
}
SHAPE(patches) {
    page->splat.samples[i].ids[0] = (uint8_t)((x * x + 3 * y * y + x * y) / 5000 % 5 * 50);
}
SHAPE(spot) {
    mix(&page->splat.samples[i], (int[4]){0, 3, 200}, bump(x, y, 3) / 2, bump(x + 1, y, 3) / 3, 0);
}
SHAPE(blend) {
    mix(&page->splat.samples[i], (int[]){0, 1, 2, 255}, x / 2, y / 2 + noise(i, 4), 0);
}

SHAPE(painted_blend) {
    int dab = bump(x, y, 20), kept = 255 - dab;
    mix(&page->splat.samples[i], (int[]){0, 1, 2, 255}, x / 2 * kept / 255, (y / 2 + noise(i, 4)) * kept / 255, dab);
}

SHAPE(blend_of_higher_ids_first) {
    mix(&page->splat.samples[i], (int[]){9, 8, 7, 6}, x / 2, y / 2, noise(i, 3));
}

SHAPE(splat_noise) {
    int id = noise(i, 256), step = 1 + noise(~i, 85);
    mix(&page->splat.samples[i], (int[]){id, (id + step) % 256, (id + 2 * step) % 256, (id + 3 * step) % 256},
        noise(3 * i, 85), noise(5 * i + 1, 85), noise(7 * i + 2, 85));
}

static void tint(any_page *page, int i, int strength) {
    if (strength) memcpy(page->colors.rgba[i], (uint8_t[]){200, 90, 30, (uint8_t)strength}, 4);
}

SHAPE(speck) {
    tint(page, i, bump(x, y, 2));
}
SHAPE(stain) {
    tint(page, i, bump(x, y, 20));
}

SHAPE(photograph) {
    int shade = noise(i, 8);
    memcpy(page->colors.rgba[i], (uint8_t[]){(uint8_t)(x + shade), (uint8_t)(y + shade), (uint8_t)shade, 255}, 4);
}

SHAPE(color_noise) {
    memcpy(page->colors.rgba[i], &(uint32_t){scramble((uint32_t)i) | 1u << 24}, 4);
}

static any_page *make(page_kind kind, shape *set) {
    any_page *page = test_memory(sizeof *page);
    if (kind == PAGE_HEIGHT) page->heights.step_mm = 10;
    for (int i = 0; i < PAGE_SAMPLES; i++) {
        if (kind == PAGE_SPLAT) page->splat.samples[i] = SPLAT_DEFAULT;
        set(page, i, i % PAGE_SIDE, i / PAGE_SIDE);
    }
    return page;
}

/* A whole page where `before` is NULL, and otherwise a delta. */
typedef struct example {
    page_kind kind;
    shape *before, *after;
    size_t max_bytes;
} example;

static const example EXAMPLES[] = {
    {PAGE_HEIGHT, NULL, hills, 9600},        {PAGE_HEIGHT, NULL, terraces, 2900},
    {PAGE_HEIGHT, NULL, mound, 52},          {PAGE_HEIGHT, plain, mound, 38},
    {PAGE_HEIGHT, rubble, hills, 9700},      {PAGE_SPLAT, NULL, plain, 0},
    {PAGE_SPLAT, NULL, one_material, 3},     {PAGE_SPLAT, NULL, patches, 575},
    {PAGE_SPLAT, NULL, painted_blend, 6100}, {PAGE_SPLAT, NULL, blend_of_higher_ids_first, 7400},
    {PAGE_SPLAT, NULL, splat_noise, 106000}, {PAGE_SPLAT, blend, painted_blend, 1350},
    {PAGE_SPLAT, patches, plain, 15},        {PAGE_COLOR, NULL, plain, 0},
    {PAGE_COLOR, NULL, photograph, 7400},    {PAGE_COLOR, NULL, color_noise, 73000},
    {PAGE_COLOR, speck, stain, 730},
};

static grid_codec *codec;

static buffer encode(const example *given) {
    buffer packed = {0};
    const any_page *after = make(given->kind, given->after);
    if (given->before)
        assert_true(any_delta_encode(given->kind, codec, make(given->kind, given->before), after, &packed));
    else
        any_page_encode(given->kind, codec, after, &packed);
    return packed;
}

/* Decodes from a block of exactly that size, so that a sanitizer sees any read past it. */
static status decode(page_kind kind, const any_page *before, bytes packed, any_page *out) {
    uint8_t *exact = memory_alloc(MAX(packed.size, 1), 1);
    if (packed.size) memcpy(exact, packed.data, packed.size);
    if (before) *out = *before;
    status result = (before ? any_delta_apply : any_page_decode)(kind, codec, (bytes){exact, packed.size}, out);
    free(exact);
    return result;
}

static any_page *start_of(const example *given) {
    return given->before ? make(given->kind, given->before) : NULL;
}

static void expect_decodes(const example *given, bytes packed) {
    any_page *out = memset(test_memory(sizeof *out), 0xee, sizeof *out);
    assert_int_equal(decode(given->kind, start_of(given), packed, out), STATUS_OK);
    assert_memory_equal(out, make(given->kind, given->after), any_page_size(given->kind));
}

TEST(pages_and_deltas_come_back_exactly_and_stay_small) {
    for (size_t n = 0; n < COUNT_OF(EXAMPLES); n++) {
        buffer packed = encode(&EXAMPLES[n]);
        expect_decodes(&EXAMPLES[n], buffer_bytes(&packed));
        assert_true(packed.size <= PAGE_MAX_PACKED_BYTES);
        CHECK(packed.size <= EXAMPLES[n].max_bytes, "example %zu has grown to %zu bytes", n, packed.size);
        buffer_free(&packed);
    }
}

TEST(equal_pages_have_no_delta) {
    for (size_t n = 0; n < COUNT_OF(EXAMPLES); n++) {
        buffer packed = {0};
        const any_page *page = make(EXAMPLES[n].kind, EXAMPLES[n].after);
        assert_false(any_delta_encode(EXAMPLES[n].kind, codec, page, page, &packed));
        assert_int_equal(packed.size, 0);
        buffer_free(&packed);
    }
}

enum { NOISE_BYTES = 30000 }; /* examples above this are too slow to decode over and over */

TEST(every_truncation_and_a_byte_too_many_are_refused) {
    any_page *out = test_memory(sizeof *out);
    for (const example *given = EXAMPLES; given < EXAMPLES + COUNT_OF(EXAMPLES); given++) {
        buffer packed = encode(given);
        const any_page *before = start_of(given);
        size_t whole = packed.size, shortest = given->kind == PAGE_HEIGHT || before ? 0 : 1;
        buffer_append(&packed, "", 1);
        for (size_t size = shortest; size <= whole + 1; size += whole > NOISE_BYTES ? 997 : 1) {
            status result = decode(given->kind, before, (bytes){packed.data, size}, out);
            assert_int_equal(result, size == whole ? STATUS_OK : STATUS_MALFORMED);
        }
        buffer_free(&packed);
    }
}

static void expect_legal(page_kind kind, const any_page *page) {
    for (int i = 0; kind == PAGE_HEIGHT && i < PAGE_SAMPLES; i++)
        CHECK(abs(page->heights.mm[i]) <= HEIGHT_MAX_MM, "a height is out of range");
    for (int i = 0; kind == PAGE_SPLAT && i < PAGE_SAMPLES; i++) {
        const uint8_t *ids = page->splat.samples[i].ids, *weights = page->splat.samples[i].weights;
        CHECK(weights[0] + weights[1] + weights[2] + weights[3] == SPLAT_FULL, "weights do not add up");
        for (size_t slot = 1; slot < SPLAT_SLOTS; slot++) {
            CHECK(weights[slot] <= weights[slot - 1], "weights are out of order");
            CHECK(weights[slot] ? !memchr(ids, ids[slot], slot) : ids[slot] == 0, "an id is out of place");
        }
    }
}

TEST(damaged_bytes_are_refused_or_give_a_legal_page) {
    any_page *out = test_memory(sizeof *out);
    uint64_t seed = 9;
    for (const example *given = EXAMPLES; given < EXAMPLES + COUNT_OF(EXAMPLES); given++) {
        buffer packed = encode(given), damaged = {0};
        const any_page *before = start_of(given);
        for (int round = 0; packed.size && round < (packed.size > NOISE_BYTES ? 20 : 300); round++) {
            damaged.size = 0;
            buffer_append(&damaged, packed.data, packed.size);
            uint32_t reach = (uint32_t)(round % 2 ? packed.size : MIN(packed.size, 48));
            for (int hit = 0; hit <= round % 3; hit++)
                damaged.data[random_below(&seed, reach)] = (uint8_t)random_below(&seed, round % 5 ? 256 : 8);
            if (decode(given->kind, before, buffer_bytes(&damaged), out) == STATUS_OK) expect_legal(given->kind, out);
        }
        buffer_free(&packed);
        buffer_free(&damaged);
    }
}

static bytes from_hex(const char *hex) {
    size_t size = strlen(hex) / 2;
    uint8_t *data = test_memory(size);
    assert_true(text_read_hex(hex, data, size));
    return (bytes){data, size};
}

/* If these stop decoding, the format has changed, and with it docs/payloads.md. */
TEST(golden_bytes_decode) {
    const struct {
        example meaning;
        const char *hex;
    } golden[] = {
        {{PAGE_HEIGHT, plain, two_metres_up, 0}, "0280017f000000900300"},
        {{PAGE_HEIGHT, plain, mound, 0}, "020908242e0514b0a5a9e983ac792d7b317d23580efcf7fedbb19c03027d7d04036423ee"},
        {{PAGE_HEIGHT, plain, rubble, 0},
         "020c06000001273d12051c0a0d0407160c0f0206090e03c4020b28155d28b52ffd2054a1020000020200020200"
         "020000000208110d090504070a061112020e100e0f150c0202060c0a0c1202020a101414100202100811101915"
         "0c1d1c1417161c181407191115111c1f17172018000000040107140b0206141d0fd6950a8e215438a04019b240"
         "31620600"},
        {{PAGE_SPLAT, NULL, spot, 0},
         "040604253031c37a3fa6b48dcb7989220242aaab029288a5f056d0d12a78904d5542ad7a8db7406fbc8d12619fdad1ed4941a2e66997a"
         "7"},
        {{PAGE_COLOR, NULL, speck, 0}, "050302273100b40100dc010077030a407fa4c324e77cbeb448"},
    };
    for (size_t n = 0; n < COUNT_OF(golden); n++) expect_decodes(&golden[n].meaning, from_hex(golden[n].hex));
}

#define FITTED "010000000000000000000000000000000000" /* with every weight 0 */
#define ONE_TOKEN "28b52ffd2001090000"                /* the start of a zstd frame of one raw byte */

TEST(golden_mistakes_are_refused) {
    const struct {
        page_kind kind;
        bool is_delta;
        const char *hex, *mistake;
    } golden[] = {
        {PAGE_HEIGHT, false, "060a00900300", "an unknown codec"},
        {PAGE_HEIGHT, false, "020000", "a delta for a page"},
        {PAGE_HEIGHT, true, "010a00900300", "a page for a delta"},
        {PAGE_HEIGHT, false, "010000900300", "a step of 0"},
        {PAGE_HEIGHT, false, "010a07900300", "an unknown method"},
        {PAGE_HEIGHT, false, "010a0082c2d72f00", "one step above the highest ground"},
        {PAGE_HEIGHT, true, "02010000000081c2d72f00", "a change to one step below the lowest"},
        {PAGE_HEIGHT, true, "0202007f00000200", "a part that leaves the page"},
        {PAGE_HEIGHT, true, "0200010000000004", "a hole bit of 2"},
        {PAGE_HEIGHT, true, "02010000000302000000", "a range-coded blob that is too long"},
        {PAGE_HEIGHT, true, "0201000000" FITTED "000a" ONE_TOKEN "800000", "a token of 128"},
        {PAGE_HEIGHT, true, "0201000000" FITTED "000a" ONE_TOKEN "100000", "a token without its digits"},
        {PAGE_HEIGHT, true, "0201000000" FITTED "01010a" ONE_TOKEN "020000", "a token in the wrong stream"},
        {PAGE_HEIGHT, true, "0201000000" FITTED "0012" ONE_TOKEN "02502a4d18000000000000", "a second zstd frame"},
        {PAGE_SPLAT, false, "0300", "no layers"},
        {PAGE_SPLAT, false, "030207070002", "an id twice"},
        {PAGE_SPLAT, false, "03020708008004", "a weight of 256"},
        {PAGE_SPLAT, false, "0303010203008002008002", "weights that pass 255 together"},
        {PAGE_SPLAT, false, "030501020304050002000200020002", "five materials in a sample"},
        {PAGE_SPLAT, true, "030107", "layers for a delta"},
        {PAGE_SPLAT, true, "04000101", "an empty part"},
        {PAGE_COLOR, false, "0501000000008004000000000002", "a green of 256"},
        {PAGE_COLOR, false, "05010000000000000100000002", "a red of -1"},
    };
    any_page *out = test_memory(sizeof *out);
    for (size_t n = 0; n < COUNT_OF(golden); n++) {
        const any_page *before = golden[n].is_delta ? make(golden[n].kind, plain) : NULL;
        CHECK(decode(golden[n].kind, before, from_hex(golden[n].hex), out) == STATUS_MALFORMED, "%s was accepted",
              golden[n].mistake);
    }
    bytes sound = from_hex("0201000000" FITTED "000a" ONE_TOKEN "020000");
    assert_int_equal(decode(PAGE_HEIGHT, make(PAGE_HEIGHT, plain), sound, out), STATUS_OK);
    assert_int_equal(out->heights.mm[0], 10);
}

__attribute__((constructor)) static void create_codec(void) {
    codec = grid_codec_create();
}

RUN_CASES(CASE(pages_and_deltas_come_back_exactly_and_stay_small), CASE(equal_pages_have_no_delta),
          CASE(every_truncation_and_a_byte_too_many_are_refused), CASE(damaged_bytes_are_refused_or_give_a_legal_page),
          CASE(golden_bytes_decode), CASE(golden_mistakes_are_refused))

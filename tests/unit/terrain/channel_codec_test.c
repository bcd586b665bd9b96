#include "support/check.h"
#include "terrain/channel_codec.h"

/* Of one value in `rarity`, on level ground, up to `bits` are random. */
static void fill(grid target, uint64_t *seed, uint32_t rarity, uint32_t bits) {
    uint32_t level = random_below(seed, UINT32_MAX);
    for (size_t y = 0; y < target.height; y++) {
        for (size_t x = 0; x < target.width; x++) {
            uint32_t noise = random_below(seed, 2) ? random_below(seed, UINT32_MAX) >> (32 - bits) : 1u << (bits - 1);
            grid_row(target, y)[x] = level + (random_below(seed, rarity) ? 0 : noise);
        }
    }
}

TEST(channels_of_any_size_and_any_values_come_back_and_touch_nothing_else) {
    const int32_t sides[] = {1, 2, 6, 7, 17, 41, 127, 128};
    int32_t *source = test_memory(sizeof(int32_t[PAGE_SAMPLES])), *target = test_memory(sizeof(int32_t[PAGE_SAMPLES]));
    grid_codec *codec = grid_codec_create();
    uint64_t seed = 11;
    unsigned methods_seen = 0;
    for (int round = 0; round < 1000; round++) {
        rect part = {PAGE_SIDE - sides[round % 8], PAGE_SIDE - sides[round / 8 % 8], PAGE_SIDE, PAGE_SIDE};
        fill(channel_part(source, part), &seed, 1u << 2 * random_below(&seed, 4), 1 + random_below(&seed, 32));
        buffer packed = {0};
        channel_encode(codec, channel_part(source, part), &packed);
        methods_seen |= 1u << packed.data[0];
        wire_reader in = wire_open(buffer_bytes(&packed));
        channel_decode(codec, &in, channel_part(target, part));
        assert_true(wire_finish(&in));
        CHECK(memcmp(target, source, sizeof(int32_t[PAGE_SAMPLES])) == 0, "round %d differs", round);
        buffer_free(&packed);
    }
    assert_int_equal(methods_seen, 0x7f);
    grid_codec_destroy(codec);
}

RUN_CASES(CASE(channels_of_any_size_and_any_values_come_back_and_touch_nothing_else))

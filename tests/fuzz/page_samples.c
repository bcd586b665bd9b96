#include "page_samples.h"

#include <string.h>

/* From 0 to 100. */
static int32_t level_at(page_look look, int32_t x, int32_t y) {
    if (look == LOOK_PATCH) return MAX(0, 20 - (x - 9) * (x - 9) - (y - 6) * (y - 6));
    if (look == LOOK_ROUGH) return y < 26 ? x / 2 + (int32_t)(scramble((uint32_t)(y * PAGE_SIDE + x)) % 3) : 0;
    return look == LOOK_TERRACED ? (x + y) % 2 * 100 : 0;
}

void page_samples_make(page_kind kind, page_look look, any_page *out) {
    kind = page_kind_with_stamps(kind);
    memset(out, 0, sizeof *out);
    if (kind == PAGE_HEIGHT) out->heights.step_mm = 10;
    if (kind == PAGE_HEIGHT && look == LOOK_PATCH) out->heights.holes[40] = 0x3c;
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        uint8_t level = (uint8_t)level_at(look, i % PAGE_SIDE, i / PAGE_SIDE), rest = (uint8_t)(SPLAT_FULL - level);
        if (kind == PAGE_HEIGHT) out->heights.mm[i] = 5000 + 10 * level;
        if (kind == PAGE_SPLAT) out->splat.samples[i] = (splat_sample){{3, level ? 7 : 0}, {rest, level}};
        if (kind == PAGE_COLOR) memcpy(out->colors.rgba[i], (uint8_t[]){level, level, level, 200}, 4);
        if (kind == PAGE_PHOTO) memcpy(out->photo.rgba[i], (uint8_t[]){level / 8, 90, 40, rest}, 4);
        if (kind == PAGE_SCATTER) {
            scatter_sample_add_mask(&out->scatter.samples[i], 12, 1 - level / 100.0);
            scatter_sample_brush(&out->scatter.samples[i], level % 4, level % 4 ? level / 50.0 - 1 : -0.5);
        }
        if (kind == PAGE_WATER && level < 100) /* a river, and beside it a lake */
            out->water.samples[i] = level % 16 == 0
                                        ? (water_sample){5000, 9, 30, 64, .offset = INT8_MAX}
                                        : (water_sample){5000 - level, 4, 20, (int8_t)level, -3, {level, 20}};
    }
    if (kind == PAGE_PHOTO) photo_page_set_colors(&out->photo, out->photo.rgba, 1);
}

static bool is_well_mixed(const splat_sample *sample) {
    int sum = 0;
    for (int slot = 0; slot < SPLAT_SLOTS; slot++) {
        sum += sample->weights[slot];
        if (!sample->weights[slot] && sample->ids[slot]) return false;
        for (int earlier = 0; sample->weights[slot] && earlier < slot; earlier++) {
            if (sample->ids[earlier] == sample->ids[slot] || sample->weights[earlier] < sample->weights[slot])
                return false;
        }
    }
    return sum == SPLAT_FULL;
}

void page_samples_require_well_formed(page_kind kind, const any_page *page) {
    for (size_t i = 0; kind == PAGE_WATER && i < PAGE_SAMPLES; i++) {
        const water_sample *each = &page->water.samples[i];
        REQUIRE(abs(each->surface_mm) <= HEIGHT_MAX_MM &&
                MAX(abs(each->flow[0]), abs(each->flow[1])) <= WATER_MAX_FLOW);
        REQUIRE(each->body || memcmp(each, &(water_sample){0}, sizeof *each) == 0);
    }
    const int32_t *mm = page->heights.mm;
    const splat_sample *mixes = page->splat.samples;
    for (size_t i = 0; kind == PAGE_HEIGHT && i < PAGE_SAMPLES; i++) {
        if (i == 0 || mm[i] != mm[i - 1]) REQUIRE(abs(mm[i]) <= HEIGHT_MAX_MM && mm[i] % page->heights.step_mm == 0);
    }
    for (size_t i = 0; page_kind_with_stamps(kind) == PAGE_SPLAT && i < PAGE_SAMPLES; i++) {
        if (i == 0 || memcmp(&mixes[i], &mixes[i - 1], sizeof *mixes) != 0) REQUIRE(is_well_mixed(&mixes[i]));
    }
}

/* Two codes may give a photograph the same colours. */
bool page_samples_are_equal(page_kind kind, const any_page *one, const any_page *other) {
    return memcmp(one, other, kind == PAGE_PHOTO ? sizeof one->photo.rgba : any_page_size(kind)) == 0;
}

grid_codec *page_samples_codec(void) {
    static grid_codec *codec;
    if (!codec) codec = grid_codec_create();
    return codec;
}

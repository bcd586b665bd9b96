#include "terrain/splat_layers.h"

#include "base/numbers.h"
#include "terrain/channel_codec.h"
#include "terrain/surface_page.h"

#include <string.h>

enum { MAX_LAYERS = 8 };
enum { MAX_NOVEL_SAMPLES = 4096 }; /* past this, layers are several times as fast, if somewhat longer */

/* A sample is novel if it equals neither the one to its left nor the one below. Each is slow to code as a change. */
static bool suits_layers(const splat_page *page) {
    const splat_sample *at = page->samples;
    if (memcmp(at, at + 1, sizeof *page - sizeof *at) == 0) return memcmp(at, &SPLAT_DEFAULT, sizeof *at) != 0;
    size_t novel = 0;
    for (at += PAGE_SIDE; at < page->samples + PAGE_SAMPLES; at++)
        novel += memcmp(at, at - 1, sizeof *at) != 0 && memcmp(at, at - PAGE_SIDE, sizeof *at) != 0;
    return novel > MAX_NOVEL_SAMPLES;
}

static bool has_lower_ids_first(const splat_sample *sample) {
    bool is_ordered = true;
    for (int slot = 1; slot < SPLAT_SLOTS; slot++) {
        is_ordered &= (sample->weights[slot] == 0) | (sample->weights[slot] != sample->weights[slot - 1]) |
                      (sample->ids[slot] > sample->ids[slot - 1]);
    }
    return is_ordered;
}

bool splat_layers_encode(grid_codec *codec, const void *source, buffer *out) {
    const splat_page *page = source;
    if (!suits_layers(page)) return false;
    uint32_t uses[256] = {0};
    for (size_t i = 0; i < PAGE_SAMPLES; i++) {
        const splat_sample *sample = &page->samples[i];
        if (!has_lower_ids_first(sample)) return false;
        for (int slot = 0; slot < SPLAT_SLOTS && sample->weights[slot]; slot++) uses[sample->ids[slot]]++;
    }
    uint8_t ids[256];
    size_t count = 0;
    for (int id = 0; id <= UINT8_MAX; id++) {
        if (!uses[id]) continue;
        size_t at = count++; /* the commonest goes last, where it costs nothing */
        for (; at > 0 && uses[ids[at - 1]] > uses[id]; at--) ids[at] = ids[at - 1];
        ids[at] = (uint8_t)id;
    }
    if (count > MAX_LAYERS) return false;

    wire_write_blob(out, (bytes){ids, count});
    int32_t weights[PAGE_SAMPLES];
    for (size_t layer = 0; layer + 1 < count; layer++) {
        for (size_t i = 0; i < PAGE_SAMPLES; i++) weights[i] = splat_sample_weight(&page->samples[i], ids[layer]);
        channel_encode(codec, channel_part(weights, WHOLE_PAGE), out);
    }
    return true;
}

/* For each slot, weight * 256 + 255 - id, less 32768: the strongest is the greatest. */
typedef int16_t slot_keys[SPLAT_SLOTS][PAGE_SAMPLES];
enum { EMPTY_KEY = INT16_MIN + UINT8_MAX };

/* False if a sample would need a further slot. */
static bool insert_layer(slot_keys keys, uint8_t id, const int32_t *weights) {
    int overflows = 0;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) {
        int16_t key = (int16_t)(EMPTY_KEY + (weights[i] & UINT8_MAX) * 256 - id);
        for (int slot = 0; slot < SPLAT_SLOTS; slot++) {
            int16_t held = keys[slot][i];
            keys[slot][i] = (int16_t)MAX(held, key);
            key = (int16_t)MIN(held, key);
        }
        overflows |= key > EMPTY_KEY;
    }
    return !overflows;
}

/* False if a weight is more than was left. */
static bool take_weights(int32_t *restrict left, const int32_t *weights) {
    int exceeds = 0;
    for (size_t i = 0; i < PAGE_SAMPLES; i++) {
        exceeds |= (weights[i] < 0) | (weights[i] > left[i]);
        left[i] -= weights[i] & UINT8_MAX;
    }
    return !exceeds;
}

void splat_layers_decode(grid_codec *codec, wire_reader *in, void *target) {
    splat_page *out = target;
    bytes ids = wire_read_blob(in, MAX_LAYERS);
    in->failed |= ids.size == 0;
    slot_keys keys;
    int32_t weights[PAGE_SAMPLES], left[PAGE_SAMPLES];
    for (size_t i = 0; i < PAGE_SAMPLES; i++) {
        for (int slot = 0; slot < SPLAT_SLOTS; slot++) keys[slot][i] = EMPTY_KEY;
        left[i] = SPLAT_FULL;
    }
    bool is_seen[256] = {false};
    for (size_t layer = 0; layer < ids.size && !in->failed; layer++) {
        uint8_t id = ids.data[layer];
        bool is_last = layer + 1 == ids.size;
        if (!is_last) channel_decode(codec, in, channel_part(weights, WHOLE_PAGE));
        in->failed = in->failed || is_seen[id] || (!is_last && !take_weights(left, weights)) ||
                     !insert_layer(keys, id, is_last ? left : weights);
        is_seen[id] = true;
    }
    for (size_t i = 0; i < PAGE_SAMPLES; i++) {
        for (int slot = 0; slot < SPLAT_SLOTS; slot++) {
            out->samples[i].ids[slot] = (uint8_t)~keys[slot][i];
            out->samples[i].weights[slot] = (uint8_t)((keys[slot][i] - INT16_MIN) >> 8);
        }
    }
}

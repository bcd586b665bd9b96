#include "terrain/scatter_page.h"

#include "base/numbers.h"
#include "terrain/channel_codec.h"

enum { NIBBLE_FULL = 15, CHANNELS = sizeof(scatter_sample) };

const scatter_slot *scatter_sample_find(const scatter_sample *self, uint16_t key) {
    for (const scatter_slot *each = self->slots; each < self->slots + SCATTER_PAGE_SLOTS; each++) {
        if (scatter_slot_key(*each) == key) return each;
    }
    return NULL;
}

planting scatter_sample_planting(const scatter_sample *self, const scatter_slot *slot) {
    if (!slot) return (planting){0, (double)(self->flags & SCATTER_ALL_CLEARED) / SCATTER_ALL_CLEARED};
    return (planting){(double)(slot->value >> 4) / NIBBLE_FULL, (double)(slot->value & NIBBLE_FULL) / NIBBLE_FULL};
}

static bool holds_planting(scatter_slot slot) {
    uint16_t key = scatter_slot_key(slot);
    return key && (key <= SCATTER_MAX_PLANT_ID || key >= SCATTER_PENDING_KEYS);
}

bool scatter_slot_is_planted(scatter_slot slot) {
    return slot.value >> 4 && holds_planting(slot);
}

static planting apply_weight(planting before, double weight) {
    if (weight > 0) return (planting){before.planted + (1 - before.planted) * weight, before.cleared};
    return (planting){before.planted * (1 + weight), before.cleared - (1 - before.cleared) * weight};
}

static uint8_t pack(planting exact) {
    return (uint8_t)(round_to_int32(exact.planted * NIBBLE_FULL) << 4 | round_to_int32(exact.cleared * NIBBLE_FULL));
}

/* A slot that says no more than `flags` is given up. */
static void set_planting(scatter_sample *self, const scatter_slot *slot, uint16_t key, planting exact) {
    uint8_t value = pack(exact);
    bool is_needed = value != pack(scatter_sample_planting(self, NULL));
    if (slot)
        self->slots[slot - self->slots] =
            is_needed ? (scatter_slot){{(uint8_t)key, (uint8_t)(key >> 8)}, value} : (scatter_slot){{0}, 0};
}

void scatter_sample_brush(scatter_sample *self, uint16_t key, double weight) {
    weight = clamp(weight, -1, key ? 1 : 0);
    if (weight == 0) return;
    if (key) {
        const scatter_slot *own = scatter_sample_find(self, key);
        set_planting(self, own ? own : scatter_sample_find(self, 0), key,
                     apply_weight(scatter_sample_planting(self, own), weight));
        return;
    }
    double cleared = apply_weight(scatter_sample_planting(self, NULL), weight).cleared;
    self->flags = (uint8_t)((self->flags & SCATTER_OPEN) | round_to_int32(cleared * SCATTER_ALL_CLEARED));
    for (const scatter_slot *each = self->slots; each < self->slots + SCATTER_PAGE_SLOTS; each++) {
        if (holds_planting(*each))
            set_planting(self, each, scatter_slot_key(*each),
                         apply_weight(scatter_sample_planting(self, each), weight));
    }
}

void scatter_sample_add_mask(scatter_sample *self, uint32_t object_id, double level) {
    uint8_t value = (uint8_t)round_to_int32(clamp(level, 0, 1) * UINT8_MAX);
    uint16_t key = scatter_mask_key(object_id);
    const scatter_slot *vacant = value ? scatter_sample_find(self, 0) : NULL;
    if (vacant) self->slots[vacant - self->slots] = (scatter_slot){{(uint8_t)key, (uint8_t)(key >> 8)}, value};
}

bool scatter_page_encode_delta(grid_codec *codec, const void *before, const void *after, buffer *out) {
    const uint8_t *old_bytes = before, *new_bytes = after;
    rect part = channel_changed_part(before, after, 8 * CHANNELS);
    if (rect_is_empty(part)) return false;
    channel_part_write(out, part);
    uint32_t changed = 0;
    FOR_EACH_SAMPLE (i, part) {
        for (int32_t c = 0; c < CHANNELS; c++)
            changed |= (uint32_t)(old_bytes[i * CHANNELS + c] != new_bytes[i * CHANNELS + c]) << c;
    }
    wire_write_unsigned(out, changed);
    int32_t changes[PAGE_SAMPLES];
    for (int32_t c = 0; c < CHANNELS; c++) {
        if (!(changed >> c & 1)) continue;
        FOR_EACH_SAMPLE (i, part) changes[i] = new_bytes[i * CHANNELS + c] - old_bytes[i * CHANNELS + c];
        channel_encode(codec, channel_part(changes, part), out);
    }
    return true;
}

void scatter_page_apply_delta(grid_codec *codec, wire_reader *in, void *page) {
    uint8_t *own_bytes = page;
    rect part = channel_part_read(in);
    uint64_t changed = wire_read_unsigned(in, (1u << CHANNELS) - 1);
    in->failed |= rect_is_empty(part) || !changed;
    int32_t changes[PAGE_SAMPLES];
    uint32_t all_values = 0;
    for (int32_t c = 0; c < CHANNELS && !in->failed; c++) {
        if (!(changed >> c & 1)) continue;
        channel_decode(codec, in, channel_part(changes, part));
        if (in->failed) return;
        FOR_EACH_SAMPLE (i, part) {
            uint32_t value = own_bytes[i * CHANNELS + c] + (uint32_t)changes[i];
            all_values |= value;
            own_bytes[i * CHANNELS + c] = (uint8_t)value;
        }
    }
    in->failed |= all_values > UINT8_MAX;
}

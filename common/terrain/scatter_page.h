/* What a scatter page holds: all that a scatter's rule needs and no other page has. That is where the ground is open,
 * what brushes have planted and cleared, and the scatters' masks. */
#pragma once

#include "terrain/grid_codec.h"
#include "terrain/page_key.h"

/* Instances are placed from the levels below this. Those have each hole, and take brushwork without filtering it. */
enum { SCATTER_LEVELS = 3 };

enum { SCATTER_OPEN = 0x80, SCATTER_ALL_CLEARED = 0x7f };

/* A key up to SCATTER_MAX_PLANT_ID is a `plantId`. The high four bits of its value say how far that scatter is planted,
 * and the low four how far it is cleared. Any other key stands for an object. Key 0 marks a free slot. */
typedef struct scatter_slot {
    uint8_t key[2], value;
} scatter_slot;

/* All zero by default. Any bytes are valid. What finds no free slot is left out. */
typedef struct scatter_sample {
    uint8_t flags; /* SCATTER_OPEN if any of the cell north-east is a hole; how far those without a slot are cleared */
    scatter_slot slots[SCATTER_PAGE_SLOTS];
} scatter_sample;

typedef struct scatter_page {
    scatter_sample samples[PAGE_SAMPLES];
} scatter_page;

/* Objects whose ids are a multiple of this apart share their keys. That matters only where their masks overlap. */
enum { SCATTER_OBJECT_KEYS = 0x7f00, SCATTER_PENDING_KEYS = 0x8000 };

/* Its value is the mask's level, and 0 without a slot. */
static inline uint16_t scatter_mask_key(uint32_t object_id) {
    return (uint16_t)(SCATTER_MAX_PLANT_ID + 1 + object_id % SCATTER_OBJECT_KEYS);
}

/* Stands for the `plantId` in a client's own prediction, until the server has given one. */
static inline uint16_t scatter_pending_key(uint32_t object_id) {
    return (uint16_t)(SCATTER_PENDING_KEYS + object_id % SCATTER_OBJECT_KEYS);
}

static inline uint16_t scatter_slot_key(scatter_slot slot) {
    return (uint16_t)(slot.key[0] | slot.key[1] << 8);
}

/* NULL if it has none. */
const scatter_slot *scatter_sample_find(const scatter_sample *self, uint16_t key);

/* Each from 0 to 1. */
typedef struct planting {
    double planted, cleared;
} planting;

/* Of the slot, or with NULL of the scatters that have none. */
planting scatter_sample_planting(const scatter_sample *self, const scatter_slot *slot);

/* The slot is not a mask's, and something is planted. */
bool scatter_slot_is_planted(scatter_slot slot);

/* Plants by a `weight` up to 1, or clears by one down to -1. Key 0 clears every scatter. */
void scatter_sample_brush(scatter_sample *self, uint16_t key, double weight);

void scatter_sample_add_mask(scatter_sample *self, uint32_t object_id, double level);

/* As page_kind_row has them. */
bool scatter_page_encode_delta(grid_codec *codec, const void *before, const void *after, buffer *out);
void scatter_page_apply_delta(grid_codec *codec, wire_reader *in, void *page);

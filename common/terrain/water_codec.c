#include "terrain/water_codec.h"

#include "base/numbers.h"
#include "terrain/channel_codec.h"
#include "terrain/range_coder.h"
#include "terrain/water_page.h"

#include <stdlib.h>
#include <string.h>

enum { SURFACE, DEPTH, OFFSET, INSIDE, FLOW_EAST, FLOW_NORTH, VALUE_COUNT };
enum { LEFT, BELOW, CORNER, AHEAD, NEIGHBOUR_COUNT };
enum { BY_PLANE, BY_NEIGHBOUR, BY_LAST, PREDICTOR_COUNT };
typedef enum sample_way { WAY_KEPT, WAY_DRY, WAY_AS_LEFT, WAY_SPELLED } sample_way;

static const water_sample DRY = {0};

typedef struct water_coder {
    range_coder bits;
    range_bit ways[WAY_SPELLED][4][4][4], same_body;
    range_number body, values[VALUE_COUNT][PREDICTOR_COUNT];
    water_sample last; /* that was spelled out */
    bool is_malformed;
} water_coder;

static bool is_same(const water_sample *a, const water_sample *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

/* The half width of a river changes less than the distance to its edge does. */
static int32_t value_of(const water_sample *sample, int which) {
    const int32_t values[VALUE_COUNT] = {sample->surface_mm, sample->depth,
                                         sample->offset,     sample->inside + abs(sample->offset),
                                         sample->flow[0],    sample->flow[1]};
    return values[which];
}

static uint32_t code_body(water_coder *self, const water_sample *const near[NEIGHBOUR_COUNT], uint32_t body) {
    uint32_t likely = near[LEFT]->body ? near[LEFT]->body : near[BELOW]->body ? near[BELOW]->body : near[AHEAD]->body;
    if (likely && range_code_bit(&self->bits, &self->same_body, body == likely)) return likely;
    return self->last.body + range_code_number(&self->bits, &self->body, body - self->last.body);
}

static water_sample code_spelled(water_coder *self, const water_sample *const near[NEIGHBOUR_COUNT],
                                 const water_sample *given) {
    uint32_t body = code_body(self, near, given->body);
    const water_sample *like = &self->last;
    for (int i = NEIGHBOUR_COUNT - 1; i >= 0; i--) like = near[i]->body == body ? near[i] : like;
    bool has_plane = near[LEFT]->body == body && near[BELOW]->body == body && near[CORNER]->body == body;
    int predictor = has_plane ? BY_PLANE : like == &self->last ? BY_LAST : BY_NEIGHBOUR;
    int64_t values[VALUE_COUNT];
    for (int i = 0; i < VALUE_COUNT; i++) {
        int32_t expected = value_of(like, i) + (has_plane ? value_of(near[BELOW], i) - value_of(near[CORNER], i) : 0);
        uint32_t error = (uint32_t)value_of(given, i) - (uint32_t)expected;
        values[i] = (int32_t)((uint32_t)expected + range_code_number(&self->bits, &self->values[i][predictor], error));
    }
    values[INSIDE] -= llabs(values[OFFSET]);
    self->is_malformed |= !body || llabs(values[SURFACE]) > HEIGHT_MAX_MM || values[DEPTH] < 0 ||
                          values[DEPTH] > UINT16_MAX || MAX(llabs(values[OFFSET]), llabs(values[INSIDE])) > INT8_MAX ||
                          MAX(llabs(values[FLOW_EAST]), llabs(values[FLOW_NORTH])) > WATER_MAX_FLOW;
    if (self->is_malformed) return DRY;
    return self->last =
               (water_sample){(int32_t)values[SURFACE], body,
                              (uint16_t)values[DEPTH],  (int8_t)values[INSIDE],
                              (int8_t)values[OFFSET],   {(int16_t)values[FLOW_EAST], (int16_t)values[FLOW_NORTH]}};
}

/* Writes the part of `after`, or reads it into `read`, which is then both pages. */
static void code_part(water_coder *self, rect part, const water_sample *before, const water_sample *after,
                      water_sample *read) {
    uint8_t ways[1 + PAGE_SIDE + 1] = {0}; /* of this row as far as it has come, and then of the row below */
    FOR_EACH_SAMPLE (i, part) {
        int32_t x = i % PAGE_SIDE;
        bool has_below = i >= PAGE_SIDE;
        const water_sample *const near[NEIGHBOUR_COUNT] = {
            x ? &after[i - 1] : &DRY, has_below ? &after[i - PAGE_SIDE] : &DRY,
            x && has_below ? &after[i - PAGE_SIDE - 1] : &DRY,
            x + 1 < PAGE_SIDE && has_below ? &after[i - PAGE_SIDE + 1] : &DRY};
        const water_sample *const copies[WAY_SPELLED] = {&before[i], &DRY, near[LEFT]};
        sample_way way = WAY_KEPT;
        while (way < WAY_SPELLED && !range_code_bit(&self->bits, &self->ways[way][ways[x]][ways[x + 1]][ways[x + 2]],
                                                    is_same(&after[i], copies[way])))
            way++;
        ways[x + 1] = (uint8_t)way;
        water_sample coded = way < WAY_SPELLED ? *copies[way] : code_spelled(self, near, &after[i]);
        if (self->is_malformed) return;
        if (read) read[i] = coded;
    }
}

bool water_codec_encode_delta(grid_codec *codec, const void *old_page, const void *new_page, buffer *out) {
    (void)codec;
    rect part = channel_changed_part(old_page, new_page, 8 * sizeof(water_sample));
    if (rect_is_empty(part)) return false;
    channel_part_write(out, part);
    water_coder coder = {.bits = range_coder_write()};
    code_part(&coder, part, old_page, new_page, NULL);
    range_coder_end_write(&coder.bits, out);
    return true;
}

void water_codec_apply_delta(grid_codec *codec, wire_reader *in, void *changed) {
    (void)codec;
    rect part = channel_part_read(in);
    in->failed |= rect_is_empty(part);
    water_coder coder = {.bits = range_coder_read(in)};
    if (!in->failed) code_part(&coder, part, changed, changed, changed);
    range_coder_end_read(&coder.bits, in);
    in->failed |= coder.is_malformed;
}

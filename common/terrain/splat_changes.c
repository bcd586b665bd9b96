#include "terrain/splat_changes.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/channel_codec.h"
#include "terrain/range_coder.h"
#include "terrain/surface_page.h"

#include <assert.h>
#include <string.h>

/* Neighbours, in the order in which they are offered as copies. SELF is the sample before the change. */
enum { LEFT, BELOW, AHEAD, SELF, CORNER, NEIGHBOURS, COPIES = CORNER };
enum { COPY_CONTEXTS = 64, WEIGHT_CONTEXTS = 8 };

typedef struct splat_model {
    range_bit is_copy[COPY_CONTEXTS][COPIES], has_same_ids[COPIES], has_slot[SPLAT_SLOTS];
    range_bit is_known_id[SPLAT_SLOTS][SPLAT_SLOTS], id_digits[256];
    range_number weights[2][WEIGHT_CONTEXTS];
} splat_model;

typedef struct neighbourhood {
    const splat_sample *now[NEIGHBOURS], *before[NEIGHBOURS];
} neighbourhood;

static bool same(const splat_sample *a, const splat_sample *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static int count_slots(const splat_sample *sample) {
    return 1 + (sample->weights[1] > 0) + (sample->weights[2] > 0) + (sample->weights[3] > 0);
}

static bool same_ids(const splat_sample *a, const splat_sample *b) {
    return memcmp(a->ids, b->ids, sizeof a->ids) == 0 && count_slots(a) == count_slots(b);
}

static bool is_valid(const splat_sample *sample) {
    int sum = 0;
    for (int slot = 0; slot < SPLAT_SLOTS; slot++) {
        uint8_t weight = sample->weights[slot], id = sample->ids[slot];
        if (slot > 0 && weight > sample->weights[slot - 1]) return false;
        if (weight ? splat_sample_weight(sample, id) != weight : id != 0) return false;
        sum += weight;
    }
    return sum == SPLAT_FULL;
}

/* Outside the page, the default. */
static inline const splat_sample *neighbour(const splat_page *page, int32_t i, int which) {
    static const int32_t east[NEIGHBOURS] = {-1, 0, 1, 0, -1}, north[NEIGHBOURS] = {0, -1, -1, 0, -1};
    int32_t at = i + north[which] * PAGE_SIDE + east[which];
    return at >= 0 && (uint32_t)((i & (PAGE_SIDE - 1)) + east[which]) < PAGE_SIDE ? &page->samples[at] : &SPLAT_DEFAULT;
}

static neighbourhood look_around(const splat_page *before, const splat_page *after, int32_t i) {
    neighbourhood around;
    for (int n = 0; n < NEIGHBOURS; n++) {
        around.before[n] = neighbour(before, i, n);
        around.now[n] = neighbour(n == SELF ? before : after, i, n);
    }
    return around;
}

/* From `first` on, offers each neighbour that is unlike those before it. Returns the one like `given`, or NULL. */
static inline const splat_sample *code_choice(range_coder *coder, range_bit models[COPIES], int first,
                                              const neighbourhood *around, const splat_sample *given,
                                              bool (*is_like)(const splat_sample *, const splat_sample *)) {
    for (int n = first; n < COPIES; n++) {
        bool is_refused = false;
        for (int earlier = 0; earlier < n; earlier++) is_refused |= is_like(around->now[earlier], around->now[n]);
        if (!is_refused && range_code_bit(coder, &models[n], is_like(given, around->now[n]))) return around->now[n];
    }
    return NULL;
}

/* A new order of materials mostly holds those of the left neighbour. */
static uint8_t code_id(range_coder *coder, splat_model *model, const splat_sample *left, const uint8_t *earlier,
                       int slot, uint8_t given) {
    for (int n = 0; n < count_slots(left); n++) {
        if (memchr(earlier, left->ids[n], (size_t)slot)) continue;
        if (range_code_bit(coder, &model->is_known_id[slot][n], given == left->ids[n])) return left->ids[n];
    }
    unsigned node = 1;
    for (int digit = 7; digit >= 0; digit--)
        node = 2 * node + range_code_bit(coder, &model->id_digits[node], given >> digit & 1);
    return (uint8_t)node;
}

/* Returns the number of slots. */
static int code_ids(range_coder *coder, splat_model *model, const neighbourhood *around, const splat_sample *given,
                    uint8_t ids[SPLAT_SLOTS]) {
    const splat_sample *like = code_choice(coder, model->has_same_ids, LEFT, around, given, same_ids);
    if (like) {
        memcpy(ids, like->ids, sizeof like->ids);
        return count_slots(like);
    }
    int slot = 0;
    do {
        ids[slot] = code_id(coder, model, around->now[LEFT], ids, slot, given->ids[slot]);
    } while (++slot < SPLAT_SLOTS && range_code_bit(coder, &model->has_slot[slot], given->weights[slot] > 0));
    return slot;
}

static int32_t gain_at(const neighbourhood *around, int n, uint8_t id) {
    return splat_sample_weight(around->now[n], id) - splat_sample_weight(around->before[n], id);
}

/* False if what was read is no sample. */
static bool code_novel(range_coder *coder, splat_model *model, const neighbourhood *around, const splat_sample *given,
                       splat_sample *out) {
    *out = (splat_sample){{0}, {0}};
    int32_t left_over = SPLAT_FULL, last_error = 0;
    for (int slot = 1, count = code_ids(coder, model, around, given, out->ids); slot < count; slot++) {
        uint8_t id = out->ids[slot];
        int32_t left = gain_at(around, LEFT, id), below = gain_at(around, BELOW, id);
        int32_t corner = gain_at(around, CORNER, id);
        int32_t expected = splat_sample_weight(around->now[SELF], id) + left + below - corner;
        expected = (int32_t)clamp_integer(expected, 1, SPLAT_FULL / (slot + 1));
        unsigned unrest = (unsigned)(abs(left - corner) + abs(below - corner) + 2 * abs(last_error));
        int context = MIN(31 - __builtin_clz(unrest + 1), WEIGHT_CONTEXTS - 1);
        uint32_t weight = (uint32_t)expected + range_code_number(coder, &model->weights[slot > 1][context],
                                                                 (uint32_t)(given->weights[slot] - expected));
        if (weight == 0 || weight >= (uint32_t)left_over) return false;
        out->weights[slot] = (uint8_t)weight;
        left_over -= (int32_t)weight;
        last_error = (int32_t)weight - expected;
    }
    out->weights[0] = (uint8_t)left_over;
    return is_valid(out);
}

static inline int copy_context(const splat_page *before, const splat_page *after, int32_t i) {
    const splat_sample *left = neighbour(after, i, LEFT), *below = neighbour(after, i, BELOW);
    const splat_sample *corner = neighbour(after, i, CORNER);
    return same(left, below) | same(left, corner) << 1 | same(below, corner) << 2 |
           same(below, neighbour(after, i, AHEAD)) << 3 | same(left, neighbour(before, i, LEFT)) << 4 |
           same(below, neighbour(before, i, BELOW)) << 5;
}

/* A reader gives `after` again as `target`; a writer gives NULL. */
static bool code_part(range_coder *coder, const splat_page *before, const splat_page *after, rect part,
                      splat_page *target) {
    splat_model model = {0};
    FOR_EACH_SAMPLE (i, part) {
        const splat_sample *given = &after->samples[i], *coded = neighbour(after, i, LEFT);
        range_bit *is_copy = model.is_copy[copy_context(before, after, i)];
        splat_sample novel;
        if (!range_code_bit(coder, &is_copy[LEFT], same(given, coded))) {
            neighbourhood around = look_around(before, after, i);
            coded = code_choice(coder, is_copy, BELOW, &around, given, same);
            if (!coded && !code_novel(coder, &model, &around, given, &novel)) return false;
            if (!coded) coded = &novel;
        }
        if (target) target->samples[i] = *coded;
        if (!same(given, coded)) return false;
    }
    return true;
}

bool splat_changes_encode(grid_codec *codec, const void *before, const void *after, buffer *out) {
    (void)codec;
    rect part = channel_changed_part(before, after, 8 * sizeof(splat_sample));
    if (rect_is_empty(part)) return false;
    channel_part_write(out, part);
    range_coder coder = range_coder_write();
    bool keeps_the_rules_of_samples = code_part(&coder, before, after, part, NULL);
    assert(keeps_the_rules_of_samples);
    (void)keeps_the_rules_of_samples;
    range_coder_end_write(&coder, out);
    return true;
}

void splat_changes_apply(grid_codec *codec, wire_reader *in, void *page) {
    (void)codec;
    rect part = channel_part_read(in);
    range_coder coder = range_coder_read(in);
    splat_page before = *(splat_page *)page;
    in->failed = in->failed || rect_is_empty(part) || !code_part(&coder, &before, page, part, page);
    range_coder_end_read(&coder, in);
}

/* Hard round brushes at full strength. */
#include "forecasts.h"

#include <math.h>
#include <string.h>

typedef struct dab {
    double x, y, radius;
    word tool;
    int metres;
    cover hidden;
} dab;

static bool reaches(const dab *self, int sample, bool is_cell) {
    int x = sample % SIDE, y = sample / SIDE;
    double middle = is_cell ? 0.5 : 0;
    return hypot(x + middle - self->x, y + middle - self->y) < self->radius;
}

static dab read_dab(const step *asked, const scene *met, const catalogue *known, int layer) {
    return (dab){step_number(asked, 1), step_number(asked, 2),      step_number(asked, 3),
                 asked->words[0],       (int)step_number(asked, 4), scene_find_cover(met, known, layer)};
}

void dab_shape(const step *asked, const scene *met, const catalogue *known, int layer, brushing *strokes) {
    const dab made = read_dab(asked, met, known, layer), *self = &made;
    spot ground[SAMPLES];
    scene_compose(met, known, ground);
    for (int i = 0; i < SAMPLES; i++) {
        if (!reaches(self, i, false) || self->hidden.of_heights[i]) continue;
        int rise = word_is(self->tool, "flatten") ? self->metres - ground[i].metres
                   : word_is(self->tool, "erase") ? -strokes->metres[i]
                   : word_is(self->tool, "lower") ? -self->metres
                                                  : self->metres;
        strokes->metres[i] = (int16_t)(strokes->metres[i] + rise);
    }
}

static void put_marks(const dab *self, mark_kind kind, uint8_t mark, brushing *strokes) {
    for (int i = 0; i < SAMPLES; i++) {
        if (kind == MARK_CELL ? reaches(self, i, true) : reaches(self, i, false) && !self->hidden.of_surface[i])
            strokes->marks[kind][i] = mark;
    }
}

/* 0 if there is no such material. */
static uint8_t paint_named(const model *self, word name) {
    if (word_is(name, "automatic")) return PAINT_AUTOMATIC;
    int material = scene_find(&self->world.now, &self->known,
                              self->world.now.present & self->known.of_kind[KIND_MATERIAL], name.text);
    return material == NO_ITEM ? 0 : (uint8_t)(PAINT_OF_ITEM + material);
}

static uint8_t tint_of(const step *asked) {
    return (uint8_t)(TINT_OF_BITS + step_number(asked, 4) + 2 * step_number(asked, 5) + 4 * step_number(asked, 6));
}

/* A sample bears on the cells around it, so the brush's box counts with a margin. */
static bool misses(const dab *self, const protected_rect *area) {
    double reach = self->radius + 2;
    return self->x + reach < area->x0 || self->x - reach > area->x1 || self->y + reach < area->y0 ||
           self->y - reach > area->y1;
}

void forecast_dab(model *self, const step *asked, forecast *out) {
    const scene *now = &self->world.now;
    item_set layers = now->present & self->known.of_kind[KIND_LAYER];
    const char *named = step_option(asked, "layer");
    int layer = *named ? scene_find(&self->world.now, &self->known, layers, named) : scene_last(now, layers);
    if (layer == NO_ITEM || !item_is_enabled(&now->items[layer]) ||
        (word_is(asked->words[0], "paint") && !paint_named(self, asked->words[4]))) {
        out->allowed = MUST_FAIL;
        return;
    }
    dab made = read_dab(asked, now, &self->known, layer);
    out->layer = layer;
    out->is_fitted = word_is(made.tool, "flatten") || word_is(made.tool, "erase");
    if (memchr(made.hidden.of_heights, true, SAMPLES))
        out->is_fitted |= word_is(made.tool, "raise") || word_is(made.tool, "lower");
    brushing *strokes = &out->next.items[layer].strokes;
    if (word_is(made.tool, "paint"))
        put_marks(&made, MARK_PAINT, paint_named(self, asked->words[4]), strokes);
    else if (word_is(made.tool, "tint"))
        put_marks(&made, MARK_TINT, tint_of(asked), strokes);
    else if (word_is(made.tool, "hole") || word_is(made.tool, "fill"))
        put_marks(&made, MARK_CELL, word_is(made.tool, "hole") ? CELL_HOLE : CELL_FILLED, strokes);
    else
        dab_shape(asked, now, &self->known, layer, strokes);
    for (mark_kind kind = 0; kind < MARK_COUNT && word_is(made.tool, "erase"); kind++)
        put_marks(&made, kind, 0, strokes);
    out->misses_area = misses(&made, &self->world.area);
}

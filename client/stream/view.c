#include "stream/view.h"

#include "base/numbers.h"

#include <math.h>

/* A page is kept a little further out than it is asked for, so that a wavering eye causes no traffic. */
#define KEEP_FACTOR 1.2

/* A patch of ground that is partly visible is drawn whole, and blends towards the next level. */
enum { SAMPLES_PAST_VISIBLE = 40 };

/* Priority 0 is left to queries. */
enum { PRIORITIES_PER_LEVEL = 512, BEHIND_PENALTY = 128 };

static double full_reach(const view *self, page_kind kind, int32_t level) {
    return (TERRANE_VIEW_REACH + (kind == PAGE_HEIGHT ? self->extra_reach : 0)) * page_spacing_m(level);
}

static rect pages_within(const view *self, int32_t level, double reach_m) {
    area around = {self->eye.x - reach_m, self->eye.y - reach_m, self->eye.x + reach_m, self->eye.y + reach_m};
    return page_range_holding(page_samples_spanning(level, around));
}

static double gap(double place, double low, double high) {
    return MAX(MAX(low - place, place - high), 0.0);
}

static double gap_across(const view *self, page_key key) {
    area ground = page_key_area(key);
    double spacing = page_spacing_m(key.level);
    return MAX(gap(self->eye.x, ground.x0, ground.x1 + spacing), gap(self->eye.y, ground.y0, ground.y1 + spacing));
}

/* The distance to the boxes around a level's pages. A page that has not come could be at any height. */
static double measure_clearance(const view *self, const page_table *table, int32_t level, double reach_m) {
    rect pages = pages_within(self, level, reach_m);
    double nearest = full_reach(self, PAGE_HEIGHT, level);
    for (page_key key = {PAGE_HEIGHT, level, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++) {
            const page_entry *entry = page_table_find(table, key);
            double distance = gap_across(self, key);
            if (entry && entry->samples) {
                distance = MAX(distance, gap(self->eye.z, entry->shown.min_mm / 1000.0, entry->shown.max_mm / 1000.0));
            }
            nearest = MIN(nearest, distance);
        }
    }
    return nearest;
}

static uint16_t priority_of(const view *self, page_key key) {
    area ground = page_key_area(key);
    double distance = gap_across(self, key) / page_spacing_m(key.level),
           heading = self->eye.heading * RADIANS_PER_DEGREE;
    double ahead = ((ground.x0 + ground.x1) / 2 - self->eye.x) * sin(heading) +
                   ((ground.y0 + ground.y1) / 2 - self->eye.y) * cos(heading);
    int behind = distance > 0 && ahead < 0 ? BEHIND_PENALTY : 0;
    return (uint16_t)(((key.kind == PAGE_HEIGHT ? 1 : 2) * PAGE_LEVELS - key.level) * PRIORITIES_PER_LEVEL +
                      (int)distance + behind);
}

static void gather_level(view *self, page_table *table, page_kind kind, int32_t level, double reach_m, list *into) {
    double nearness = self->shown.clearance[level] / full_reach(self, kind, level);
    if (nearness >= KEEP_FACTOR) return;
    if (nearness < 1 && kind == PAGE_HEIGHT) self->shown.finest_level = level;
    rect needed = nearness < 1 ? pages_within(self, level, reach_m) : (rect){0};
    rect kept = pages_within(self, level, reach_m * KEEP_FACTOR);
    for (page_key key = {kind, level, 0, kept.y0}; key.y < kept.y1; key.y++) {
        for (key.x = kept.x0; key.x < kept.x1; key.x++) {
            page_entry *entry = page_table_find(table, key);
            if (rect_contains(needed, key.x, key.y)) {
                entry = page_table_want(table, key, priority_of(self, key));
                self->shown.pages_pending += !entry->samples;
            } else if (!entry || !entry->in_view.owner || !entry->samples) {
                continue;
            }
            list_append(into, &entry->in_view, entry);
        }
    }
}

static double reach_of(const view *self, page_kind kind, int32_t level, double visible_m) {
    return MIN(full_reach(self, kind, level), visible_m + SAMPLES_PAST_VISIBLE * page_spacing_m(level));
}

void view_update(view *self, page_table *table, double visible_m) {
    list *before = &self->pages[self->current], *after = &self->pages[self->current ^= 1];
    int32_t top = 0;
    while (top + 1 < PAGE_LEVELS && TERRANE_VIEW_HORIZON * page_spacing_m(top) < visible_m) top++;
    self->shown = (terrane_view){.level_count = self->active ? top + 1 : 0};

    for (int32_t level = top; self->active && level >= 0; level--) {
        /* A level is judged by the one above it, which is there even while this one is not. */
        if (level < top) {
            double measured =
                measure_clearance(self, table, level + 1, reach_of(self, PAGE_HEIGHT, level + 1, visible_m));
            self->shown.clearance[level] = MAX(self->shown.clearance[level + 1], measured);
        }
        for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
            if (self->wants[kind])
                gather_level(self, table, kind, level, reach_of(self, kind, level, visible_m), after);
        }
    }
    for (page_entry *left; (left = list_take(before));) page_table_let_go(table, left);
}

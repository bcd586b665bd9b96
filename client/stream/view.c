#include "stream/view.h"

#include "stream/page_streams.h"
#include "terrain/any_page.h"

#include <math.h>

/* A page is kept a little further out than it is asked for, so that a wavering eye causes no traffic. */
#define KEEP_FACTOR 1.2

/* A patch of ground that is partly visible is drawn whole, and blends towards the next level. */
enum { SAMPLES_PAST_VISIBLE = 40 };

/* A coarse level cuts off peaks and fills pits, so the ground may lie this far outside its pages' heights. */
enum { RELIEF_SLACK_SAMPLES = 8 };

/* Priority 0 is left to queries, and what is not needed yet comes after all that is. */
enum { ALL_LEVELS = PAGE_LEVELS - PHOTO_FINEST_LEVEL, PRIORITIES_PER_LEVEL = 512, BEHIND_PENALTY = 128 };
enum { PREFETCH_PENALTY = (2 * ALL_LEVELS + 2) * PRIORITIES_PER_LEVEL };

static double full_reach(const view *self, page_kind kind, int32_t level) {
    return (TERRANE_VIEW_REACH + (page_stream_rows[kind].is_widened ? self->extra_reach : 0)) * page_spacing_m(level);
}

static rect pages_around(double x, double y, int32_t level, double reach_m) {
    return page_range_holding(page_samples_spanning(level, (area){x - reach_m, y - reach_m, x + reach_m, y + reach_m}));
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
    rect pages = pages_around(self->eye.x, self->eye.y, level, reach_m);
    double nearest = full_reach(self, PAGE_HEIGHT, level), slack_m = RELIEF_SLACK_SAMPLES * page_spacing_m(level);
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, pages) {
        const page_entry *entry = page_table_find(table, key);
        double distance = gap_across(self, key);
        if (entry && entry->samples) {
            distance = MAX(distance, gap(self->eye.z, entry->shown.min_mm / 1000.0 - slack_m,
                                         entry->shown.max_mm / 1000.0 + slack_m));
        }
        nearest = MIN(nearest, distance);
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
    int order = (page_kind_rows[key.kind].is_surface ? ALL_LEVELS : 0) + PAGE_LEVELS - key.level;
    return (uint16_t)(order * PRIORITIES_PER_LEVEL + (int)distance + behind);
}

/* One update of a view. */
typedef struct survey {
    view *sight;
    page_table *table;
    size_t room_bytes;
} survey;

static double reach_of(const survey *self, page_kind kind, int32_t level) {
    return MIN(full_reach(self->sight, kind, level),
               self->sight->visible_m + SAMPLES_PAST_VISIBLE * page_spacing_m(level));
}

/* The most that a level can need, wherever the eye is, so that levels do not come and go as it moves. */
static size_t level_cost(const survey *self, int32_t level) {
    size_t cost = 0;
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
        size_t side = (size_t)ceil(2 * reach_of(self, kind, level) / page_spacing_m(level)) / PAGE_SIDE + 2;
        if (level >= self->sight->finest[kind]) cost += side * side * page_table_cost(kind);
    }
    return cost;
}

static void choose_levels(const survey *self, int32_t *top, int32_t *bottom) {
    *top = 0;
    while (*top + 1 < PAGE_LEVELS && (TERRANE_VIEW_HORIZON * page_spacing_m(*top) < self->sight->visible_m ||
                                      level_cost(self, *top) > self->room_bytes)) {
        ++*top;
    }
    size_t cost = level_cost(self, *top);
    for (*bottom = *top; *bottom > PHOTO_FINEST_LEVEL; --*bottom) {
        size_t more = level_cost(self, *bottom - 1);
        cost += more;
        if (!more || cost > self->room_bytes) return;
    }
}

static void gather(survey *self, page_entry *entry) {
    ARRAY_PUSH(&self->sight->pages, entry);
    entry->viewers++;
    entry->last_survey = self->table->surveys;
    self->room_bytes -= MIN(self->room_bytes, page_table_cost(entry->key.kind));
}

/* Of several views that wait for a page, the most urgent sets its place in the order. */
static page_entry *want(const survey *self, page_key key, uint16_t priority) {
    const page_entry *known = page_table_find(self->table, key);
    return page_table_want(self->table, key, known && known->viewers > 1 ? MIN(priority, known->priority) : priority);
}

static double clearance_of(const terrane_view *shown, int32_t level) {
    return level < 0 ? shown->fine_clearance[-1 - level] : shown->clearance[level];
}

/* False for a page that would show nothing that a coarser one does not. */
static bool adds_anything(const survey *self, page_key key) {
    if (page_stream_rows[key.kind].finer == FINER_WITH_PHOTOS)
        return photo_list_finest_level(self->sight->photos, photo_place_page_area(key)) <= key.level;
    return key.level >= 0 || page_table_detail(self->table, key) & 1u << page_kind_with_stamps(key.kind);
}

static void gather_needed(survey *self, page_kind kind, int32_t level) {
    view *sight = self->sight;
    if (clearance_of(&sight->shown, level) >= full_reach(sight, kind, level)) return;
    if (kind == PAGE_HEIGHT && level >= 0) sight->shown.finest_level = level;
    rect needed = pages_around(sight->eye.x, sight->eye.y, level, reach_of(self, kind, level));
    FOR_EACH_PAGE (key, kind, level, needed) {
        if (!adds_anything(self, key)) continue;
        if (kind == PAGE_HEIGHT) sight->shown.fine_level = level;
        page_entry *entry = want(self, key, priority_of(sight, key));
        sight->shown.pages_pending += !entry->samples;
        gather(self, entry);
    }
}

/* As far as the budget goes: what the eye will need soon, and what it has only just left. */
static void gather_margin(survey *self, page_kind kind, int32_t level) {
    const view *sight = self->sight;
    const double *lead = sight->motion.lead;
    double reach_m = reach_of(self, kind, level), limit_m = full_reach(sight, kind, level);
    double clearance_m = clearance_of(&sight->shown, level) + MAX(MIN(lead[2], 0.0), -limit_m);
    if (clearance_m >= limit_m * KEEP_FACTOR) return;
    double lead_m = MAX(fabs(lead[0]), fabs(lead[1])), share = lead_m > reach_m ? reach_m / lead_m : 1;
    rect ahead = pages_around(sight->eye.x + lead[0] * share, sight->eye.y + lead[1] * share, level, reach_m);
    rect kept = pages_around(sight->eye.x, sight->eye.y, level, MAX(reach_m * KEEP_FACTOR, reach_m + lead_m * share));
    FOR_EACH_PAGE (key, kind, level, kept) {
        if (self->room_bytes < page_table_cost(kind)) return;
        page_entry *entry = page_table_find(self->table, key);
        if ((entry && entry->last_survey == self->table->surveys) || !adds_anything(self, key)) continue;
        if (clearance_m < limit_m && rect_contains(ahead, key.x, key.y))
            gather(self, want(self, key, priority_of(sight, key) + PREFETCH_PENALTY));
        else if (entry && entry->viewers && entry->samples)
            gather(self, entry);
    }
}

static void gather_levels(survey *self, int32_t top, int32_t bottom, void (*pass)(survey *, page_kind, int32_t)) {
    for (int32_t level = top; level >= bottom; level--) {
        for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
            if (level >= self->sight->finest[kind]) pass(self, kind, level);
        }
    }
}

static void gather_view(survey *self) {
    terrane_view *shown = &self->sight->shown;
    int32_t top, bottom;
    choose_levels(self, &top, &bottom);
    shown->level_count = top + 1;
    shown->finest_level_in_budget = MAX(bottom, 0);
    shown->fine_level_in_budget = bottom;
    /* A level is judged by the one above it, which is there even while this one is not. */
    for (int32_t above = top; above > 0; above--) {
        double measured = measure_clearance(self->sight, self->table, above, reach_of(self, PAGE_HEIGHT, above));
        shown->clearance[above - 1] = MAX(shown->clearance[above], measured);
    }
    /* Level 0 judges all finer ones, since those are left out wherever they have no detail. */
    double measured = bottom < 0 ? measure_clearance(self->sight, self->table, 0, reach_of(self, PAGE_HEIGHT, 0)) : 0;
    for (size_t i = 0; i < COUNT_OF(shown->fine_clearance); i++)
        shown->fine_clearance[i] = MAX(shown->clearance[0], measured);
    gather_levels(self, top, bottom, gather_needed);
    gather_levels(self, top, bottom, gather_margin);
}

size_t view_measure_need(view *self) {
    if (!self->active) return 0;
    const survey unbounded = {self, .room_bytes = SIZE_MAX};
    int32_t top, bottom;
    choose_levels(&unbounded, &top, &bottom);
    size_t need = 0;
    for (int32_t level = bottom; level <= top; level++) need += level_cost(&unbounded, level);
    return need;
}

void view_update(view *self, page_table *table) {
    view before = *self;
    self->pages.items = NULL;
    self->pages.count = self->pages.capacity = 0;
    self->shown = (terrane_view){0};
    table->surveys++;
    if (self->active) gather_view(&(survey){self, table, self->budget_bytes});
    for (size_t i = 0; i < before.pages.count; i++) page_table_leave_view(table, before.pages.items[i]);
    free(before.pages.items);
}

/* Motion is measured over legs of some length, because frames are too short for the clock. Only several in a row are
 * steady motion: one alone is a jump. */
enum { LEG_MS = 100, LONGEST_LEG_MS = 500, STEADY_LEGS = 3, LEAD_MS = 1500, JUMP_M = 2000 };

static void measure_motion(view_motion *self, const terrane_pose *eye, uint64_t now_ms) {
    const double moved[3] = {eye->x - self->from.x, eye->y - self->from.y, eye->z - self->from.z};
    double distance_m = hypot(hypot(moved[0], moved[1]), moved[2]), taken_ms = (double)(now_ms - self->from_ms);
    if (!(distance_m < JUMP_M)) {
        *self = (view_motion){.from = *eye, .from_ms = now_ms};
        return;
    }
    if (taken_ms < LEG_MS) return;
    if (distance_m == 0 || taken_ms > LONGEST_LEG_MS)
        self->legs_in_motion = 0;
    else if (self->legs_in_motion < STEADY_LEGS)
        self->legs_in_motion++;
    double scale = self->legs_in_motion == STEADY_LEGS ? LEAD_MS / taken_ms : 0;
    for (int axis = 0; axis < 3; axis++) self->lead[axis] = trunc((self->lead[axis] + moved[axis] * scale) / 2);
    self->from = *eye;
    self->from_ms = now_ms;
}

void view_move(view *self, const terrane_pose *eye, uint64_t now_ms) {
    self->active = eye != NULL;
    if (!eye) return;
    self->eye =
        (terrane_pose){WITHIN_WORLD(eye->x), WITHIN_WORLD(eye->y), WITHIN_WORLD(eye->z), eye->heading, eye->pitch};
    measure_motion(&self->motion, &self->eye, now_ms);
}

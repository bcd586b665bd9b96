#include "formats/no_data_source.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

enum { LANES = 8, SURVEY_ROWS = 64, PICTURE_HIGHEST_METRES = 9000, OTHER_MARK_GAP_M = 200 };

/* Such a value is ground if other ground comes within `gap` of it, or within `steps` times the steepest step between
 * neighbours, as it does of a peak that was stretched to the largest code. */
typedef struct suspect {
    float value, gap, steps;
    int32_t bits; /* of the only whole numbers in which it is a suspect; 0 for any samples */
} suspect;

static const suspect SUSPECTS[] = {
    {-999999, 200, 0, 0},  {-99999, 200, 0, 0}, {-32767, 200, 2, 0}, {-32766, 200, 2, 0}, {-9999.99f, 200, 0, 0},
    {-9999.9f, 200, 0, 0}, {-10000, 200, 0, 0}, {-9998, 200, 0, 0},  {-8888, 200, 0, 0},  {-999.99f, 200, 0, 0},
    {-999.9f, 200, 0, 0},  {-999, 200, 0, 0},   {-128, 32, 2, 8},    {0, 100, 2, 0},      {255, 32, 2, 8},
    {9999, 200, 2, 0},     {32767, 200, 2, 0},  {55537, 200, 2, 16}, {65535, 200, 2, 0},  {99999, 200, 2, 0},
    {999999, 200, 2, 0}};
enum { SUSPECT_COUNT = COUNT_OF(SUSPECTS), MAX_OTHER_MARKS = 4, MAX_MARKS = SUSPECT_COUNT + MAX_OTHER_MARKS + 4 };

typedef struct no_data_source {
    grid_source base;
    float marks[MAX_MARKS];
    size_t mark_count;
    bool is_open[SUSPECT_COUNT]; /* not yet known to be ground or a mark */
    float lowest_ground;         /* only a sample below this can be a mark that no list has */
    size_t other_mark_count;
} no_data_source;

/* What speaks for and against one suspect. */
typedef struct evidence {
    float nearest, steepest, highest; /* of the other ground: its distance, its steps, its samples */
    bool is_on_edge;
} evidence;

static bool is_suspect(float sample, int32_t bits) {
    if (fabsf(sample) < 128 || (fabsf(sample) > 255 && fabsf(sample) < 999)) return false;
    for (const suspect *each = SUSPECTS; each < SUSPECTS + SUSPECT_COUNT; each++) {
        if (sample == each->value && (!each->bits || each->bits == bits)) return true;
    }
    return false;
}

bool no_data_source_may_be_mark(float sample) {
    return !(fabsf(sample) < RASTER_LARGEST_SAMPLE) || sample == -9999 || sample == -32768 || is_suspect(sample, 16);
}

static void remove_value(float *samples, size_t count, float mark) {
    for (size_t i = 0; i < count; i++) samples[i] = samples[i] == mark ? NAN : samples[i];
}

/* Removes the marks that are known, and gives the range of what was there. */
static void remove_marks(const no_data_source *self, float *samples, size_t count, float range[2]) {
    float lows[LANES], highs[LANES]; /* apart, so that the compiler may use vectors */
    for (size_t lane = 0; lane < LANES; lane++) lows[lane] = INFINITY, highs[lane] = -INFINITY;
    size_t whole = count - count % LANES;
    for (size_t i = 0; i < whole; i += LANES) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++) {
            lows[lane] = MIN(samples[i + lane], lows[lane]);
            highs[lane] = MAX(samples[i + lane], highs[lane]);
        }
    }
    range[0] = INFINITY, range[1] = -INFINITY;
    for (size_t lane = 0; lane < LANES; lane++) {
        float rest = whole + lane < count ? samples[whole + lane] : NAN;
        range[0] = fminf(range[0], fminf(lows[lane], rest));
        range[1] = fmaxf(range[1], fmaxf(highs[lane], rest));
    }
    for (size_t i = 0; i < self->mark_count; i++) {
        if (self->marks[i] >= range[0] && self->marks[i] <= range[1]) remove_value(samples, count, self->marks[i]);
    }
    if (range[0] > -RASTER_LARGEST_SAMPLE && range[1] < RASTER_LARGEST_SAMPLE) return;
    for (size_t i = 0; i < count; i++) samples[i] = fabsf(samples[i]) < RASTER_LARGEST_SAMPLE ? samples[i] : NAN;
}

static bool is_near_ground(const suspect *which, const evidence *found) {
    return found->nearest <= MAX(which->gap, which->steps * found->steepest);
}

/* Steps are taken along rows, so that a part of the grid never shows more than the whole. */
static void gather(const no_data_source *self, const suspect *which, rect window, const float *samples,
                   evidence *found) {
    const raster_info *info = &self->base.info;
    for (int32_t y = window.y0; y < window.y1 && !is_near_ground(which, found); y++) {
        float before = NAN;
        for (int32_t x = window.x0; x < window.x1; x++) {
            float sample = *samples++;
            if (sample == which->value)
                found->is_on_edge |= !rect_contains((rect){1, 1, info->width - 1, info->height - 1}, x, y);
            if (sample == which->value || is_suspect(sample, info->bits)) sample = NAN;
            found->nearest = MIN(fabsf(sample - which->value), found->nearest);
            found->highest = MAX(sample, found->highest);
            if (sample != 0 && before != 0) found->steepest = MAX(fabsf(sample - before), found->steepest);
            before = sample;
        }
    }
}

static status survey(no_data_source *self, const suspect *which, evidence *found, fault *why) {
    const raster_info *info = &self->base.info;
    SCOPED_MEMORY float *samples = memory_alloc((size_t)info->width * SURVEY_ROWS, sizeof *samples);
    float range[2];
    for (int32_t y = 0; y < info->height && !is_near_ground(which, found); y += SURVEY_ROWS) {
        rect band = {0, y, info->width, MIN(y + SURVEY_ROWS, info->height)};
        TRY(self->base.inner->read(self->base.inner, band, samples, why));
        remove_marks(self, samples, rect_count(band), range);
        gather(self, which, band, samples, found);
    }
    return STATUS_OK;
}

/* The sea lies at 0, and a picture may be white on purpose. Those must also frame ground that is not level. */
static bool is_mark(const no_data_source *self, const suspect *which, const evidence *found) {
    bool is_picture = self->base.info.meaning == SAMPLES_ARE_FRACTIONS;
    if (is_near_ground(which, found) || (is_picture && found->highest > PICTURE_HIGHEST_METRES)) return false;
    return (!is_picture && which->value != 0) || (found->is_on_edge && found->steepest > 0);
}

/* The verdict is that of the whole grid, whichever window asks first. Only a mark costs a second reading of it all. */
static status judge(no_data_source *self, const suspect *which, bool is_listed, rect window, float *samples,
                    fault *why) {
    evidence found = {.nearest = INFINITY};
    gather(self, which, window, samples, &found);
    TRY(survey(self, which, &found, why));
    if (!is_mark(self, which, &found) || !(is_listed || found.steepest > 0)) return STATUS_OK;
    self->marks[self->mark_count++] = which->value;
    remove_value(samples, rect_count(window), which->value);
    grid_source_note(&self->base, "%.7g taken to mark missing samples (else give noData = none)", (double)which->value);
    return STATUS_OK;
}

static bool holds_value(const float *samples, size_t count, float value) {
    int is_found = 0;
    for (size_t i = 0; i < count; i++) is_found |= samples[i] == value;
    return is_found;
}

/* Vendors invent their own marks, and nearly all choose a whole number below any ground. */
static status judge_lowest(no_data_source *self, rect window, float *samples, fault *why) {
    while (self->other_mark_count < MAX_OTHER_MARKS) {
        float range[2];
        remove_marks(self, samples, rect_count(window), range);
        if (!(range[0] < self->lowest_ground)) break;
        size_t known = self->mark_count;
        suspect lowest = {range[0], (float)(OTHER_MARK_GAP_M / fabs(self->base.info.scale)), 2, 0};
        if (range[0] == floorf(range[0])) TRY(judge(self, &lowest, false, window, samples, why));
        if (self->mark_count == known) return self->lowest_ground = range[0], STATUS_OK;
        self->other_mark_count++;
    }
    return STATUS_OK;
}

static status read_window(grid_source *base, rect window, float *out, fault *why) {
    no_data_source *self = (no_data_source *)base;
    TRY(self->base.inner->read(self->base.inner, window, out, why));
    float range[2];
    remove_marks(self, out, rect_count(window), range);
    for (size_t i = 0; i < SUSPECT_COUNT; i++) {
        float value = SUSPECTS[i].value;
        if (!self->is_open[i] || value < range[0] || value > range[1] || !holds_value(out, rect_count(window), value))
            continue;
        TRY(judge(self, &SUSPECTS[i], true, window, out, why));
        self->is_open[i] = false;
    }
    return range[0] < self->lowest_ground ? judge_lowest(self, window, out, why) : STATUS_OK;
}

static bool is_worth_judging(const suspect *which, const grid_source *stored, const no_data_desc *desc) {
    if (stored->info.meaning == SAMPLES_ARE_FRACTIONS) return which->value == UINT16_MAX && stored->info.bits == 16;
    if (which->value == 0) return stored->crs && !desc->has_mark && !desc->has_mask;
    return !which->bits || which->bits == stored->info.bits;
}

static void add_mark(no_data_source *self, double mark) {
    if (fabs(mark) < RASTER_LARGEST_SAMPLE) self->marks[self->mark_count++] = (float)mark;
}

grid_source *no_data_source_create(grid_source *stored, const no_data_desc *desc, const elevation_request *request) {
    no_data_source *self = grid_source_wrap(sizeof *self, stored, read_window, NULL);
    self->lowest_ground = -INFINITY;
    if (request->no_data_rule == NO_DATA_NONE) return &self->base;
    if (request->no_data_rule == NO_DATA_VALUE) {
        double code = round((request->no_data - stored->info.offset) / stored->info.scale);
        add_mark(self, desc->is_color_code ? code : request->no_data);
    }
    if (desc->has_mark) add_mark(self, desc->mark);
    if (desc->is_complete) return &self->base;
    /* These two are so common that they count everywhere. Where one is a true depth, its neighbours fill it in. */
    add_mark(self, -32768);
    add_mark(self, -9999);
    if (!request->is_mask) self->lowest_ground = 0;
    for (size_t i = 0; i < SUSPECT_COUNT; i++)
        self->is_open[i] = !request->is_mask && is_worth_judging(&SUSPECTS[i], stored, desc);
    return &self->base;
}

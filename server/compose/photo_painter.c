#include "compose/photo_painter.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/photo_block.h"
#include "terrain/photo_spline.h"

#include <math.h>

/* A level of the photograph is up to twice as fine as the page, and the filter is then twice as wide. */
enum { MOST_REACH = 2 * PHOTO_SPLINE_REACH, PHASES = 64 };

typedef float color __attribute__((vector_size(16))); /* red, green and blue times alpha, then alpha */

/* How one of the photograph's axes runs over the page, in the pixels of the level that is read. Pixel n has its middle
 * at n. */
typedef struct photo_axis {
    double at, per_i, per_j; /* at the page's first sample */
    double side;             /* of the photograph, which starts at -0.5 */
    double per_sample, per_metre;
    int32_t reach; /* the filter takes so many pixels on each side */
    float weights[PHASES + 1][2 * MOST_REACH];
} photo_axis;

/* One photograph as one page sees it. */
typedef struct photo_view {
    const photo_layer *photo;
    double opacity;
    photo_axis axes[2];
    rect window;
    color *pixels;
} photo_view;

static void prepare_filter(photo_axis *self) {
    double width = self->per_sample < 1.001 ? 1 : MIN(self->per_sample, 2.0);
    self->reach = (int32_t)ceil(PHOTO_SPLINE_REACH * width);
    for (int phase = 0; phase <= PHASES; phase++) {
        double weights[2 * MOST_REACH], sum = 0;
        for (int n = 0; n < 2 * self->reach; n++)
            sum += weights[n] = photo_spline_weight((n + 1 - self->reach - (double)phase / PHASES) / width);
        for (int n = 0; n < 2 * self->reach; n++) self->weights[phase][n] = (float)(weights[n] / sum);
    }
}

static double place_on(const photo_axis *self, int32_t i, int32_t j) {
    return self->at + j * self->per_j + i * self->per_i;
}

/* Past its edges a photograph goes on as it ends. */
static double keep_within(const photo_axis *self, double place) {
    return clamp(place, -0.5, self->side - 0.5);
}

static void find_span(const photo_axis *self, rect part, int32_t *first, int32_t *end) {
    double low = INFINITY, high = -INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        double place =
            keep_within(self, place_on(self, corner & 1 ? part.x1 : part.x0, corner & 2 ? part.y1 : part.y0));
        low = MIN(low, place), high = MAX(high, place);
    }
    *first = (int32_t)floor(low) - self->reach, *end = (int32_t)floor(high) + self->reach + 2;
}

/* Returns the coarsest level whose pixels are no larger than the page's. */
static int32_t lay_axes(photo_view *self, page_key key) {
    const photo_layer *photo = self->photo;
    const raster_info *info = &photo->source.info;
    const double *m = photo->to_pixels, spacing = page_spacing_m(key.level);
    double lengths[2] = {sqrt(m[0] * m[0] + m[1] * m[1]), sqrt(m[2] * m[2] + m[3] * m[3])};
    int32_t level = 0, count = photo_level_count(info->width, info->height);
    while (level + 1 < count && MAX(lengths[0], lengths[1]) * spacing > 1.999 * (1 << level)) level++;
    area ground = page_key_area(key);
    double x = ground.x0 + spacing / 2 - photo->place.own.x_m, y = ground.y0 + spacing / 2 - photo->place.own.y_m;
    for (int n = 0; n < 2; n++, m += 2) {
        double scale = 1.0 / (1 << level), side = (n ? info->height : info->width) * scale;
        self->axes[n] = (photo_axis){(m[0] * x + m[1] * y) * scale + side / 2 - 0.5,
                                     m[0] * spacing * scale,
                                     m[1] * spacing * scale,
                                     side,
                                     lengths[n] * spacing * scale,
                                     .per_metre = side / (n ? photo->place.height_m : photo->place.width_m)};
        prepare_filter(&self->axes[n]);
    }
    return level;
}

static void open_view(photo_view *self, raster_reader *reader, const layer *applied, page_key key, rect part) {
    self->photo = &applied->photo;
    self->opacity = applied->photo.opacity;
    for (const layer *group = applied->group; group; group = group->group) self->opacity *= group->members.opacity;
    int32_t level = lay_axes(self, key);
    find_span(&self->axes[0], part, &self->window.x0, &self->window.x1);
    find_span(&self->axes[1], part, &self->window.y0, &self->window.y1);
    size_t count = rect_count(self->window);
    SCOPED_MEMORY photo_pixel *read = memory_alloc(count, sizeof *read);
    raster_read_photo(&self->photo->source, level, self->window, reader, read);
    self->pixels = memory_alloc(count, sizeof *self->pixels);
    for (size_t i = 0; i < count; i++)
        self->pixels[i] = (color){read[i][0], read[i][1], read[i][2], 1} * ((float)read[i][3] * (1.0f / UINT8_MAX));
}

static color filter_sharply(const photo_view *self, const color *corner, const double fractions[2]) {
    const photo_axis *across = &self->axes[0], *down = &self->axes[1];
    const float *columns = across->weights[(int)(fractions[0] * PHASES + 0.5)],
                *rows = down->weights[(int)(fractions[1] * PHASES + 0.5)];
    ptrdiff_t stride = self->window.x1 - self->window.x0;
    const color *row = corner - (down->reach - 1) * stride - (across->reach - 1);
    color sum = {0};
    for (int32_t y = 0; y < 2 * down->reach; y++, row += stride) {
        if (rows[y] == 0) continue;
        color even = {0}, odd = {0};
        for (int32_t x = 0; x < 2 * across->reach; x += 2)
            even += row[x] * columns[x], odd += row[x + 1] * columns[x + 1];
        sum += (even + odd) * rows[y];
    }
    return sum;
}

/* Alpha is bilinear, since the spline's overshoot would ring along an empty border. */
static void lay_sample(const photo_view *self, int32_t i, int32_t j, bool needs_color, color *below) {
    double inside = 1, opacity = self->opacity, fractions[2];
    int32_t pixel[2];
    for (int n = 0; n < 2; n++) {
        const photo_axis *axis = &self->axes[n];
        double place = place_on(axis, i, j), depth = MIN(place + 0.5, axis->side - 0.5 - place);
        if (depth < axis->per_sample) inside *= clamp(depth / axis->per_sample + 0.5, 0, 1);
        if (self->photo->falloff_m > 0) opacity *= smoothstep(depth / axis->per_metre / self->photo->falloff_m);
        pixel[n] = (int32_t)(keep_within(axis, place) + 1) - 1;
        fractions[n] = MAX(keep_within(axis, place) - pixel[n], 0.0);
    }
    if (inside * opacity <= 0) return;
    const color *north = self->pixels + rect_index(self->window, pixel[0], pixel[1]),
                *south = north + (self->window.x1 - self->window.x0);
    float u = (float)fractions[0], v = (float)fractions[1];
    color upper = north[0] + (north[1] - north[0]) * u, lower = south[0] + (south[1] - south[0]) * u;
    color smooth = upper + (lower - upper) * v;
    if (smooth[3] <= 0) return;
    color sharp = needs_color && smooth[3] > 0.5f ? filter_sharply(self, north, fractions) : smooth;
    if (sharp[3] < 0.25f) sharp = smooth;

    /* Two photographs that touch each fill their part of a cell, so they leave no line between them. */
    float own = smooth[3] * (float)opacity, share = own * (float)inside, had = (*below)[3];
    float strength = had + own * MIN((float)inside, 1 - had);
    *below = sharp * (share / sharp[3]) + *below * (had > 0 ? MAX(strength - share, 0.0f) / had : 0);
    (*below)[3] = strength;
}

static void set_colors(const color *sums, double pixels_per_sample, photo_page *page) {
    photo_pixel pixels[PAGE_SAMPLES];
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        color plain = sums[i] * (sums[i][3] > 0 ? 1 / sums[i][3] : 0);
        for (int c = 0; c < 3; c++) pixels[i][c] = photo_level(plain[c]);
        pixels[i][3] = photo_level(sums[i][3] * UINT8_MAX);
    }
    photo_page_set_colors(page, pixels, (float)(1 / MAX(pixels_per_sample, 0.1)));
}

brush_samples *photo_painter_find_paint(brush_levels *planes, page_key key) {
    rect corners = page_key_samples(key);
    corners.x1++, corners.y1++;
    int32_t paint[PAGE_SAMPLES] = {0}, any = 0;
    for (int32_t index = PLANE_PAINT; index < PLANE_PLANTS; index++) {
        if (!plane_set_has(planes->planes, index)) continue;
        SCOPED_MEMORY int32_t *own = brush_levels_read(planes, index, key.level, corners, PAGE_FINEST_LEVEL);
        for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
            const int32_t *south = own + i + i / PAGE_SIDE, *north = south + PAGE_SIDE + 1;
            int64_t sum = (int64_t)south[0] + south[1] + north[0] + north[1];
            any |= paint[i] += (int32_t)clamp_integer((sum + 2) / 4, 0, PAINT_FULL);
        }
    }
    return any ? brush_samples_create(paint) : NULL;
}

/* Never 0. A group that changes makes its layers anew. */
static uint64_t find_recipe(const page_plan *plan) {
    uint64_t recipe = page_key_id(plan->key);
    for (const plan_step *step = plan->steps.items; step && step < plan->steps.items + plan->steps.count; step++) {
        if (step->applied->kind == LAYER_PHOTO)
            recipe = (recipe ^ recipe >> 29) * 0x9e3779b97f4a7c15u + step->applied->photo.number;
    }
    return recipe << 1 | 1;
}

void photo_painter_run(raster_reader *reader, const page_plan *plan, rect part, photo_page *page) {
    uint64_t recipe = find_recipe(plan);
    bool needs_colors = rect_count(part) == PAGE_SAMPLES || page->recipe != recipe;
    rect laid = needs_colors ? WHOLE_PAGE : part;
    double pixels_per_sample = 0;
    SCOPED_MEMORY color *sums = memory_alloc(PAGE_SAMPLES, sizeof *sums);
    for (const plan_step *step = plan->steps.items; step && step < plan->steps.items + plan->steps.count; step++) {
        if (step->applied->kind != LAYER_PHOTO) continue;
        photo_view view;
        open_view(&view, reader, step->applied, plan->key, laid);
        FOR_EACH_SAMPLE (i, laid) lay_sample(&view, i % PAGE_SIDE, i / PAGE_SIDE, needs_colors, &sums[i]);
        pixels_per_sample = MAX(pixels_per_sample, sqrt(view.axes[0].per_sample * view.axes[1].per_sample));
        free(view.pixels);
    }
    raster_reader_rest(reader);
    if (needs_colors) set_colors(sums, pixels_per_sample, page);
    page->recipe = reader->lack.is_set ? 0 : recipe;
    FOR_EACH_SAMPLE (i, part) page->rgba[i][3] = photo_level(sums[i][3] * UINT8_MAX);
    for (const plan_step *step = plan->steps.items; step && step < plan->steps.items + plan->steps.count; step++) {
        if (!step->brushwork) continue;
        FOR_EACH_SAMPLE (i, part)
            photo_page_cover(page, i,
                             (float)(clamp((double)brush_sample(step->brushwork, i) / PAINT_FULL, 0, 1) *
                                     step->applied->brush_opacity));
    }
}

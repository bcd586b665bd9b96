#include "compose/surface_painter.h"

#include "base/numbers.h"
#include "terrain/raster_extent.h"
#include "terrain/splat_mix.h"

#include <math.h>
#include <string.h>

enum { MAX_WEIGHT_VIEWS = STAMP_SPLAT_MAPS * SPLAT_CHANNELS };

/* A shade above 1 is white at this strength for each unit, which about doubles a typical ground colour. */
#define BRIGHTENING 0.18f

/* One stamp's materials as one page sees them. */
typedef struct splat_pass {
    const stamp_surface *surface;
    raster_view index, weights[MAX_WEIGHT_VIEWS];
    uint8_t ids[MAX_WEIGHT_VIEWS];
    size_t weight_count;
} splat_pass;

static raster_view view_channel(stamp_viewer *viewer, raster source, int32_t channel, float outside) {
    source.channel = channel;
    return stamp_viewer_read(viewer, &source, outside);
}

static view_spot spot_of(const raster_view *view, int32_t sample) {
    int32_t x = sample % PAGE_SIDE, y = sample / PAGE_SIDE;
    return raster_view_spot(view, (float)(x - MIDDLE), (float)(y - MIDDLE));
}

/* From 0 to 1. Bilinear, since a spline's overshoot would ring around every painted edge. */
static float level_at(const raster_view *view, int32_t sample) {
    view_spot spot = spot_of(view, sample);
    const float *north = spot.corner, *south = north + view->stride;
    float upper = north[0] + spot.u * (north[1] - north[0]), lower = south[0] + spot.u * (south[1] - south[0]);
    return (float)clamp((upper + spot.v * (lower - upper)) / 255, 0, 1);
}

static void add_indexed(const splat_pass *seen, int32_t sample, splat_mix *own) {
    view_spot spot = spot_of(&seen->index, sample);
    for (int corner = 0; corner < 4; corner++) {
        float place = spot.corner[(corner & 1) + (corner >> 1) * seen->index.stride];
        float share = (corner & 1 ? spot.u : 1 - spot.u) * (corner >> 1 ? spot.v : 1 - spot.v);
        /* The sample of a hole names no material, and leaves the rim to its neighbours. */
        if (place >= 0 && place < INDEX_NONE)
            splat_mix_add(own, seen->surface->ids.by_place[(size_t)place], MAX(share, 1e-4f));
    }
}

/* Weights, where there are any; else what the index picks; else the one material. */
static void mix_own(const splat_pass *seen, int32_t sample, splat_mix *own) {
    const surface_ids *ids = &seen->surface->ids;
    for (size_t i = 0; i < seen->weight_count; i++)
        splat_mix_add(own, seen->ids[i], level_at(&seen->weights[i], sample));
    if (ids->base != NO_MATERIAL) splat_mix_add(own, (uint8_t)ids->base, 1 - own->total);
    if (!own->count && seen->surface->index.blocks) add_indexed(seen, sample, own);
    if (!own->count && ids->whole != NO_MATERIAL) splat_mix_add(own, (uint8_t)ids->whole, 1);
}

static void prepare_splat(stamp_viewer *viewer, splat_pass *out) {
    const stamp_surface *surface = out->surface;
    if (surface->index.blocks) out->index = view_channel(viewer, surface->index, surface->index.channel, INDEX_NONE);
    for (int32_t i = 0; surface->index.info.layout == LAYOUT_TORQUE_3 && i < TORQUE_3_WEIGHTS; i++) {
        out->ids[out->weight_count] = surface->ids.by_place[i];
        out->weights[out->weight_count++] = view_channel(viewer, surface->index, TORQUE_FIRST_WEIGHT + i, 0);
    }
    for (int32_t i = 0; i < MAX_WEIGHT_VIEWS; i++) {
        int16_t id = surface->ids.by_channel[i / SPLAT_CHANNELS][i % SPLAT_CHANNELS];
        if (!surface->splats[i / SPLAT_CHANNELS].blocks || id == NO_MATERIAL) continue;
        out->ids[out->weight_count] = (uint8_t)id;
        out->weights[out->weight_count++] =
            view_channel(viewer, surface->splats[i / SPLAT_CHANNELS], i % SPLAT_CHANNELS, 0);
    }
}

void surface_painter_splat(stamp_viewer *viewer, const stamp *painted, page_key key, rect part, const float *weights,
                           void *splats) {
    splat_page *page = splats;
    splat_pass seen = {.surface = painted->surface};
    stamp_viewer_begin(viewer, painted, key, part);
    prepare_splat(viewer, &seen);
    FOR_EACH_SAMPLE (i, part) {
        if (weights[i] <= 0) continue;
        splat_mix own;
        splat_mix_clear(&own);
        mix_own(&seen, i, &own);
        if (own.count) page->samples[i] = splat_mix_over(&own, weights[i], page->samples[i]);
    }
}

void surface_painter_color(stamp_viewer *viewer, const stamp *painted, page_key key, rect part, const float *weights,
                           void *colors) {
    color_page *page = colors;
    const stamp_surface *surface = painted->surface;
    bool has_shade = surface->index.blocks && surface->index.info.layout == LAYOUT_INDEX;
    raster_view ground[4] = {0}, shades = {0};
    stamp_viewer_begin(viewer, painted, key, part);
    for (int32_t channel = 0; surface->ground.blocks && channel < 4; channel++)
        ground[channel] = view_channel(viewer, surface->ground, channel, channel == 3 ? 0 : REPEAT_EDGE);
    if (has_shade) shades = view_channel(viewer, surface->index, INDEX_SHADES, INDEX_PLAIN_SHADE);
    FOR_EACH_SAMPLE (i, part) {
        if (weights[i] <= 0) continue;
        float own[4] = {0};
        for (int channel = 0; surface->ground.blocks && channel < 4; channel++)
            own[channel] = level_at(&ground[channel], i);
        own[3] *= weights[i];
        color_lay_over(own, surface->has_materials ? 1 - weights[i] : 1,
                       page->rgba[i]); /* new materials cover an old tint */
        if (!has_shade) continue;
        float shade = 0.4f + 2 * level_at(&shades, i), grey = shade > 1 ? 1.0f : 0.0f;
        color_lay_over((float[]){grey, grey, grey, weights[i] * (shade > 1 ? (shade - 1) * BRIGHTENING : 1 - shade)}, 1,
                       page->rgba[i]);
    }
}

static bool is_within(const stamp_viewer *viewer, double i, double j) {
    const stamp_axes *axes = &viewer->axes;
    double x = axes->x.at + j * axes->x.per_j + i * axes->x.per_i,
           y = axes->y.at + j * axes->y.per_j + i * axes->y.per_i;
    return viewer->seen->repeats || area_contains(viewer->seen->outline, x, y);
}

/* A cell up to level 0 is judged at its centre. A coarser one is a hole only if its corners are too; the view's own
 * cells are at least 0.8 of its width, so none lies between those places. */
void surface_painter_holes(stamp_viewer *viewer, const stamp *block, page_key key, rect part, uint8_t *holes) {
    static const float places[5][2] = {{0.5f, 0.5f}, {0.01f, 0.01f}, {0.99f, 0.01f}, {0.01f, 0.99f}, {0.99f, 0.99f}};
    stamp_viewer_begin(viewer, block, key, (rect){part.x0, part.y0, part.x1 + 1, part.y1 + 1});
    raster_view cells = view_channel(viewer, block->source, TORQUE_HOLES, REPEAT_EDGE);
    bool has_any = false;
    size_t count = (size_t)cells.stride * (size_t)((int32_t)floorf(cells.max_row) - (int32_t)floorf(cells.min_row) + 4);
    for (size_t n = 0; n < count; n++) has_any |= cells.samples[n] == 1;
    for (size_t n = 0; n < PAGE_SAMPLES / 8; n++) has_any |= holes[n] != 0;
    for (int32_t y = part.y0; has_any && y < part.y1; y++) {
        for (int32_t x = part.x0, index = y * PAGE_SIDE + x; x < part.x1; x++, index++) {
            bool is_hole = true, was_hole = holes[index / 8] >> (index % 8) & 1;
            for (int n = 0; n < (key.level > 0 ? 5 : 1) && is_hole; n++) {
                float i = (float)(x - MIDDLE) + places[n][0], j = (float)(y - MIDDLE) + places[n][1];
                is_hole = is_within(viewer, i, j) ? *raster_view_spot(&cells, i, j).corner == 1 : was_hole;
            }
            if (is_hole != was_hole) holes[index / 8] ^= (uint8_t)(1 << (index % 8));
        }
    }
}

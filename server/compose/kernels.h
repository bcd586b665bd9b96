/* The inner loops of composition, for any processor and for AVX2 and AVX-512. All sets do the same operations in the
 * same order on each sample, so they give the same bits. */
#pragma once

#include "compose/edge_kernels.h"
#include "mission/schema.h"
#include "terrain/page_key.h"

#include <math.h>

/* Arrays of a run have room for RUN_ROOM, because a vector may reach past the count. */
enum { RUN_MAX = PAGE_SIDE, RUN_ROOM = RUN_MAX + 8 };

/* Samples of one page, by their column and row counted from its middle. */
typedef struct sample_run {
    size_t count;
    const float *i, *j;
} sample_run;

/* A quantity that is linear in those. */
typedef struct plane {
    float at, per_i, per_j;
} plane;

static inline float plane_at(plane self, float i, float j) {
    return (self.at + j * self.per_j) + i * self.per_i;
}

typedef struct precise_plane {
    double at, per_i, per_j;
} precise_plane;

/* A window of a raster, with room for the spline around every place within the limits. */
typedef struct raster_view {
    const float *samples;
    int32_t stride, origin; /* `origin` is the index of column 0 in row 0, which may lie outside the window */
    plane column, row;
    float min_column, max_column, min_row, max_row;
} raster_view;

/* NaN becomes `low`. */
static inline float clamp_float(float value, float low, float high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* Where one of the page's samples lies in a view: `u` columns and `v` rows past `corner`. */
typedef struct view_spot {
    const float *corner;
    float u, v;
} view_spot;

static inline view_spot raster_view_spot(const raster_view *view, float i, float j) {
    float column = clamp_float(plane_at(view->column, i, j), view->min_column, view->max_column);
    float row = clamp_float(plane_at(view->row, i, j), view->min_row, view->max_row);
    float west = floorf(column), north = floorf(row);
    return (view_spot){view->samples + (view->origin + (int32_t)north * view->stride + (int32_t)west), column - west,
                       row - north};
}

typedef struct blend_rule {
    blend_mode mode;
    float scale, offset;     /* from a value to millimetres, or to the factor of BLEND_MULTIPLY */
    int32_t whole_offset_mm; /* kept apart, since a float would round it */
    float opacity;
} blend_rule;

/* One layer of noise: how metres map to its lattice. */
typedef struct octave {
    double cell_m, cosine, sine;
    uint32_t seed;
} octave;

/* Noise, and its slope for each cell of distance along the stamp's axes. */
typedef struct noise_run {
    float value[RUN_MAX], slope_x[RUN_MAX], slope_y[RUN_MAX];
} noise_run;

/* A ridged landscape between two octaves. */
typedef struct ridge_run {
    double x_m[RUN_MAX], y_m[RUN_MAX]; /* where the next octave is sampled */
    float height[RUN_MAX];
    float roughness[RUN_MAX]; /* how strongly it acts there */
} ridge_run;

#define RIDGE_MEAN 0.534f

static inline float ridge_roughness(float height) {
    float roughness = 0.12f + 1.3f * height;
    return roughness < 1 ? roughness : 1;
}

typedef struct kernels {
    const char *name;

    /* Catmull-Rom. Where data is missing, `weights` is multiplied by the share that is there. */
    void (*sample)(const raster_view *view, sample_run samples, float *values, float *weights);

    /* Each multiplies `weights` by a smoothstep. For a rectangle, the planes run from 0 on each edge to 1 where its
     * fade ends. For an ellipse they run from 0 at the centre to 1 on the outline, and `inner` gives the factors that
     * make them reach 1 where the fade ends. For a band, `rise` is the inverse of the fade's height. */
    void (*fade_rectangle)(const plane edges[4], sample_run samples, float *weights);
    void (*fade_ellipse)(const precise_plane axes[2], const double inner[2], sample_run samples, float *weights);
    void (*fade_band)(const int32_t band_mm[2], float rise, const int32_t *mm, size_t count, float *weights);

    void (*blend)(const blend_rule *rule, const float *values, const float *weights, size_t count, int32_t *mm);

    /* Perlin's gradient noise with the quintic fade ("Improving Noise", 2002). Its mean is 0. */
    void (*noise)(const octave *layer, const double *x_m, const double *y_m, size_t count, bool with_slopes,
                  noise_run *out);

    /* Adds that noise, creased, to a ridged landscape. */
    void (*add_ridges)(const noise_run *noise, double cell_m, float amplitude, size_t count, ridge_run *land);

    void (*quantize)(int32_t *mm, size_t count, int32_t step_mm);

    /* The lowest and the highest sample, in turn, of each of a row of blocks in a page. */
    void (*range_blocks)(const int32_t *mm, size_t count, int32_t *ranges);

    /* Adds an edge to the squares. Once all are added, the last gives a bit for each square in which one may act. */
    void (*bound_road)(const spline_edge *edge, edge_squares *squares, edge_bounds *out);
    void (*bound_river)(const spline_edge *edge, edge_squares *squares, edge_bounds *out);
    uint32_t (*find_acting)(const edge_squares *squares, const edge_bounds *bounds);

    /* Readies a block that has its ground, and adds an edge to it. */
    void (*begin_block)(int32_t x0, int32_t y0, float spacing_m, edge_block *block);
    void (*limit_by_road)(const spline_edge *edge, edge_block *block, road_limits *out);
    void (*limit_by_river)(const spline_edge *edge, edge_block *block);

    /* The block's new heights. True if a fill lies above a cut beside the roads; the cut then has the sample. */
    bool (*settle_block)(const edge_block *block, int32_t *mm);
} kernels;

/* The sets that this processor can run, from the portable one at 0 to the fastest. NULL past that. */
const kernels *kernels_supported(size_t number);
const kernels *kernels_fastest(void);

/* Only through kernels_supported, which asks the processor first. */
extern const kernels kernels_avx2, kernels_avx512;
void kernels_avx2_sample(const raster_view *view, sample_run samples, float *values, float *weights);

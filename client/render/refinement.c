#include "render/refinement.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

/* A corner's weight rises as its urge goes from 1 to URGE_WHOLE. Each coarser level gets URGE_WHOLE times the urge, so
 * it has become whole by the time that the finer one begins, and has not jumped to get there. */
#define URGE_WHOLE 1.4f

/* A level is shown this near even on a plain. Far larger triangles would lose depth's precision under the eye. */
#define LEAST_CELLS 6.0f

/* Towards the end of a level's pages, the urge falls to 1 over so many cells, and then to 0. */
enum { BLEND_CELLS = 64, LAST_CELLS = 8 };

/* Errors count as on a picture this high, so that a small one keeps its shapes and a large one its speed. */
enum { LEAST_LINES = 720, MOST_LINES = 1080 };

/* The most urge that corners may have, by their column and by their row. */
typedef struct urge_limits {
    float along[2][REFINEMENT_MAX_SIDE];
} urge_limits;

static float limit_within(double cells) {
    return (float)(clamp(cells / LAST_CELLS, 0, 1) +
                   (URGE_WHOLE - 1) * clamp((cells - LAST_CELLS) / BLEND_CELLS, 0, 1));
}

/* Of corners, so that all samples of the patches around them are on the GPU. */
static double cells_in_reach(const page_texture *heights) {
    return heights->reach - PAGE_TEXTURE_PLACED_MARGIN - PATCH_CELLS - 1;
}

static double cells_in_sight(const scene *seen, int level) {
    return seen->weather.visible_m / page_spacing_m(level) + 2 * LAST_CELLS - 1;
}

static void find_limits(const level_patches *grid, const scene *seen, const page_texture *heights, int level,
                        float scale, urge_limits *out) {
    double spacing = page_spacing_m(level), reach = scale * cells_in_reach(heights),
           sight = cells_in_sight(seen, level);
    double clearance_m = level < 0 ? seen->view.fine_clearance[-1 - level] : seen->view.clearance[level];
    double arrived = (level + 1.0 - heights->shown_level) * (LAST_CELLS + BLEND_CELLS);
    for (int axis = 0; axis < 2; axis++) {
        double first = (axis ? grid->y : grid->x) * (double)PATCH_CELLS;
        double eye = (axis ? seen->centre.eye.y : seen->centre.eye.x) / spacing;
        for (int i = 0; i < grid->side; i++) {
            double away = fabs(first + i * PATCH_CELLS - eye);
            float limit = limit_within(MIN(reach - MAX(away, clearance_m / spacing), arrived));
            out->along[axis][i] = MIN(limit, (float)MAX((sight - away) / LAST_CELLS, 0.0));
        }
    }
}

static void lay_out(level_patches *grid, const scene *seen, const page_texture *heights, int level) {
    double pair_m = 2 * PATCH_CELLS * page_spacing_m(level);
    double cells = MIN(cells_in_reach(heights), cells_in_sight(seen, level)) + PATCH_CELLS;
    int32_t pairs = (int32_t)ceil(cells / (2 * PATCH_CELLS));
    grid->x = 2 * ((int32_t)floor(seen->centre.eye.x / pair_m) - pairs);
    grid->y = 2 * ((int32_t)floor(seen->centre.eye.y / pair_m) - pairs);
    grid->side = 4 * pairs + 3;
    size_t count = (size_t)grid->side * (size_t)grid->side;
    memset(grid->urges, 0, count * sizeof *grid->urges);
    memset(grid->near_hole, 0, count * sizeof *grid->near_hole);
}

/* The eye in a level's grid, and what an error counts for. */
typedef struct gauge {
    float x_m, y_m, z_m, patch_m;
    float forward[3];
    float corner_cosine; /* of the angle from the middle of the picture to a corner */
    float least_error_m;
    float reach_of_error; /* how far ahead, for each metre of it, an error is as large as is allowed */
} gauge;

/* To the nearest of a range of offsets. */
static inline float gap(float low, float high) {
    return MAX(low, 0.0f) + MIN(high, 0.0f);
}

/* 1 where the error is as large as is allowed, and 0 from twice as far. */
static inline float urge_at(const gauge *eye, float error_m, float square_m2) {
    float reach_m = eye->reach_of_error * MAX(error_m, eye->least_error_m);
    return (4.0f / 3) * reach_m * reach_m / (square_m2 + 1e-6f) - 1.0f / 3;
}

/* Perspective enlarges what lies off the picture's middle, so what counts is how far ahead a patch is. */
static void urge_row(gauge eye, const patch_shape *shapes, int32_t first, int32_t count, int32_t row, float *out) {
    float south = (float)row * eye.patch_m - eye.y_m, y = gap(south, south + eye.patch_m);
    for (int32_t i = 0; i < count; i++) {
        float west = (float)(first + i) * eye.patch_m - eye.x_m, x = gap(west, west + eye.patch_m);
        float z = gap(shapes[i].low_m - eye.z_m, shapes[i].high_m - eye.z_m);
        float ahead = x * eye.forward[0] + y * eye.forward[1] + z * eye.forward[2];
        float least = (x * x + y * y + z * z) * eye.corner_cosine * eye.corner_cosine;
        out[i] = urge_at(&eye, shapes[i].error_m, MAX(ahead * ahead, least));
    }
}

/* A hole's smoothed edge may reach into the next patch. */
static void mark_holes(level_patches *grid, const page_shape *page, rect whole, rect part) {
    for (int32_t y = part.y0; y < part.y1; y++) {
        for (int32_t x = part.x0; x < part.x1 && page->hole_rows[y - whole.y0]; x++) {
            if (!(page->hole_rows[y - whole.y0] >> (x - whole.x0) & 1)) continue;
            for (int32_t row = MAX(y - 1, 0); row <= y + 1; row++)
                memset(&grid->near_hole[row * grid->side + MAX(x - 1, 0)], true, x ? 3 : 2);
        }
    }
}

/* `whole` is the page's place in the grid. */
static void take_page(refinement *self, level_patches *grid, const page_shape *page, rect whole, gauge eye) {
    rect part = rect_intersection(whole, (rect){0, 0, grid->side - 1, grid->side - 1});
    if (rect_is_empty(part)) return;
    for (int32_t y = part.y0; y < part.y1; y++) {
        const patch_shape *shapes = &page->shown[y - whole.y0][part.x0 - whole.x0];
        memcpy(&grid->shapes[y * grid->side + part.x0], shapes, (size_t)(part.x1 - part.x0) * sizeof *shapes);
        urge_row(eye, shapes, part.x0, part.x1 - part.x0, y, &self->patch_urges[y + 1][part.x0 + 1]);
    }
    if (page->holes_digest) mark_holes(grid, page, whole, part);
    self->whole = patch_shape_union(self->whole, page->whole);
}

static gauge gauge_for(const level_patches *grid, const scene *seen, int level, float scale) {
    const camera *centre = &seen->centre;
    double spacing = page_spacing_m(level), patch_m = PATCH_CELLS * spacing;
    float focal_pixels = (float)clamp(seen->lines, LEAST_LINES, MOST_LINES) / 2 / centre->half_height;
    float reach_of_error = scale * focal_pixels / seen->effort->error_pixels;
    return (gauge){(float)(centre->eye.x - grid->x * patch_m),
                   (float)(centre->eye.y - grid->y * patch_m),
                   (float)centre->eye.z,
                   (float)patch_m,
                   {centre->forward[0], centre->forward[1], centre->forward[2]},
                   1 / hypotf(1, hypotf(centre->half_width, centre->half_height)),
                   level < 0 ? 0 : LEAST_CELLS * (float)spacing / reach_of_error,
                   reach_of_error};
}

static void take_pages(refinement *self, level_patches *grid, const scene *seen, const patch_shapes *shapes,
                       int level) {
    gauge eye = gauge_for(grid, seen, level, self->scale);
    rect samples = {grid->x * PATCH_CELLS, grid->y * PATCH_CELLS, (grid->x + grid->side - 1) * PATCH_CELLS,
                    (grid->y + grid->side - 1) * PATCH_CELLS};
    for (int32_t i = 0; i < grid->side * grid->side; i++) grid->shapes[i] = NO_SHAPE;
    memset(self->patch_urges, 0, (size_t)(grid->side + 1) * sizeof *self->patch_urges);
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, page_range_holding(samples)) {
        const page_shape *page = patch_shapes_find(shapes, key);
        int32_t x = key.x * PAGE_PATCHES - grid->x, y = key.y * PAGE_PATCHES - grid->y;
        if (page) take_page(self, grid, page, (rect){x, y, x + PAGE_PATCHES, y + PAGE_PATCHES}, eye);
    }
}

/* Each corner takes the most of the four patches around it, unless finer levels have asked for more. */
static void urge_corners(const refinement *self, level_patches *grid, const urge_limits *limits) {
    for (int32_t y = 0, side = grid->side; y < side; y++) {
        const float *south = self->patch_urges[y], *north = self->patch_urges[y + 1];
        float *urges = &grid->urges[y * side], row_limit = limits->along[1][y];
        for (int32_t x = 0; x < side; x++) {
            float below = MAX(south[x], south[x + 1]), above = MAX(north[x], north[x + 1]), most = MAX(below, above);
            float limit = MIN(limits->along[0][x], row_limit), own = MIN(most, limit);
            urges[x] = MAX(urges[x], own);
        }
    }
}

/* To the corners of each coarser patch, from all the corners that it touches. */
static void pass_up(const level_patches *grid, level_patches *coarser) {
    int32_t side = grid->side, west = grid->x / 2 - coarser->x, south = grid->y / 2 - coarser->y;
    rect part = rect_intersection((rect){west, south, west + side / 2, south + side / 2},
                                  (rect){0, 0, coarser->side - 1, coarser->side - 1});
    float columns[REFINEMENT_MAX_SIDE] = {0};
    for (int32_t row = part.y0; row < part.y1; row++) {
        int32_t first = 2 * (row - south) * side;
        const float *urges = grid->urges + first;
        const bool *holes = grid->near_hole + first;
        float *low = &coarser->urges[row * coarser->side], *high = low + coarser->side;
        for (int32_t x = 0; x < side; x++) {
            float two = MAX(urges[x], urges[x + side]);
            columns[x] = MAX(two, urges[x + 2 * side]);
        }
        for (int32_t column = part.x0; column < part.x1; column++) {
            int32_t x = 2 * (column - west);
            float most = MAX(MAX(columns[x], columns[x + 1]), columns[x + 2]), urge = URGE_WHOLE * MIN(most, 1.0f);
            for (int32_t i = column; i <= column + 1; i++) {
                low[i] = MAX(low[i], urge);
                high[i] = MAX(high[i], urge);
            }
            coarser->near_hole[row * coarser->side + column] =
                holes[x] | holes[x + 1] | holes[x + side] | holes[x + side + 1];
        }
    }
}

/* False if none has any. */
static bool set_weights(level_patches *grid) {
    int any = 0;
    for (int32_t i = 0, count = grid->side * grid->side; i < count; i++) {
        int weight = (int)((grid->urges[i] - 1) * (WEIGHT_WHOLE / (URGE_WHOLE - 1)) + 0.5f);
        any |= grid->weights[i] = (uint8_t)MAX(weight, 0);
    }
    return any;
}

void refinement_update(refinement *self, const scene *seen, const patch_shapes *shapes, float scale) {
    self->scale = scale;
    level_patches *levels = self->levels - PAGE_TEXTURE_FINEST_LEVEL;
    int first = shapes->heights->finest_level, top = seen->view.level_count - 1;
    self->finest_level = self->coarsest_level = top;
    self->whole = NO_SHAPE;
    for (int level = first; level <= top; level++) lay_out(&levels[level], seen, shapes->heights, level);
    for (int level = first; level <= top; level++) {
        take_pages(self, &levels[level], seen, shapes, level);
        if (level == top) break;
        urge_limits limits = {0};
        find_limits(&levels[level], seen, shapes->heights, level, scale, &limits);
        urge_corners(self, &levels[level], &limits);
        if (set_weights(&levels[level])) self->finest_level = MIN(self->finest_level, level);
        pass_up(&levels[level], &levels[level + 1]);
    }
    memset(levels[top].weights, WEIGHT_WHOLE, (size_t)levels[top].side * (size_t)levels[top].side);
}

bool refinement_is_near_hole(const refinement *self, int level, double x, double y) {
    const level_patches *grid = refinement_level(self, level);
    double patch_m = PATCH_CELLS * page_spacing_m(level);
    int32_t column = (int32_t)floor(x / patch_m) - grid->x, row = (int32_t)floor(y / patch_m) - grid->y;
    rect around =
        rect_intersection((rect){column - 1, row - 1, column + 2, row + 2}, (rect){0, 0, grid->side, grid->side});
    for (row = around.y0; row < around.y1; row++) {
        for (column = around.x0; column < around.x1; column++) {
            if (grid->near_hole[row * grid->side + column]) return true;
        }
    }
    return false;
}

#include "render/refinement.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

/* A corner's weight rises as its urge goes from 1 to URGE_WHOLE. Each coarser level gets URGE_WHOLE times the urge, so
 * it has become whole by the time that the finer one begins, and has not jumped to get there. */
#define URGE_WHOLE 1.5f

/* A level is shown this near even on a plain. Far larger triangles would lose depth's precision under the eye. */
#define LEAST_CELLS 8.0f

/* Towards the end of a level's pages, the urge falls to 1 over so many cells, and then to 0. */
enum { BLEND_CELLS = 64, LAST_CELLS = 8 };

/* Errors are counted on a picture at most this high, so that a large screen does not multiply the triangles. */
enum { MOST_LINES = 1080 };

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
                        urge_limits *out) {
    double spacing = page_spacing_m(level), reach = cells_in_reach(heights), sight = cells_in_sight(seen, level);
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

static float gap(float low, float high) {
    return MAX(MAX(low, -high), 0.0f);
}

/* The eye in a level's grid, and what an error counts for. */
typedef struct gauge {
    float x_m, y_m, z_m, patch_m;
    float least_error_m;
    float reach_of_error; /* how far away, for each metre of it, an error is as large as is allowed */
} gauge;

/* The urge is 1 where the error is as large as is allowed, and 0 from twice as far. */
static float urge_of(const gauge *eye, rect patches, patch_shape shape) {
    float x = gap((float)patches.x0 * eye->patch_m - eye->x_m, (float)patches.x1 * eye->patch_m - eye->x_m);
    float y = gap((float)patches.y0 * eye->patch_m - eye->y_m, (float)patches.y1 * eye->patch_m - eye->y_m);
    float z = gap(shape.low_m - eye->z_m, shape.high_m - eye->z_m), square = x * x + y * y + z * z + 1e-6f;
    float twice = 2 * eye->reach_of_error * MAX(shape.error_m, eye->least_error_m);
    return twice * twice > square ? twice / sqrtf(square) - 1 : 0;
}

static void urge_corners(level_patches *grid, int32_t x, int32_t y, float urge, const urge_limits *limits) {
    for (int corner = 0; corner < 4; corner++) {
        int32_t column = x + (corner & 1), row = y + (corner >> 1);
        float *at = &grid->urges[row * grid->side + column];
        float allowed = limits ? MIN(limits->along[0][column], limits->along[1][row]) : URGE_WHOLE;
        *at = MAX(*at, MIN(urge, allowed));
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
static void take_page(level_patches *grid, const page_shape *page, rect whole, const gauge *eye,
                      const urge_limits *limits) {
    rect part = rect_intersection(whole, (rect){0, 0, grid->side - 1, grid->side - 1});
    if (rect_is_empty(part)) return;
    bool has_urge = urge_of(eye, part, page->whole) > 0;
    for (int32_t y = part.y0; y < part.y1; y++) {
        patch_shape *row = &grid->shapes[y * grid->side];
        memcpy(row + part.x0, &page->shown[y - whole.y0][part.x0 - whole.x0],
               (size_t)(part.x1 - part.x0) * sizeof *row);
        for (int32_t x = part.x0; x < part.x1 && has_urge; x++) {
            float urge = urge_of(eye, (rect){x, y, x + 1, y + 1}, row[x]);
            if (urge > 0) urge_corners(grid, x, y, urge, limits);
        }
    }
    if (page->holes_digest) mark_holes(grid, page, whole, part);
}

static gauge gauge_for(const level_patches *grid, const scene *seen, int level) {
    const terrane_pose *eye = &seen->centre.eye;
    double spacing = page_spacing_m(level), patch_m = PATCH_CELLS * spacing;
    float focal_pixels = (float)MIN(seen->lines, MOST_LINES) / 2 / seen->centre.half_height;
    float reach_of_error = focal_pixels / seen->effort->error_pixels;
    return (gauge){(float)(eye->x - grid->x * patch_m),
                   (float)(eye->y - grid->y * patch_m),
                   (float)eye->z,
                   (float)patch_m,
                   level < 0 ? 0 : LEAST_CELLS * (float)spacing / reach_of_error,
                   reach_of_error};
}

static void take_pages(refinement *self, level_patches *grid, const scene *seen, const patch_shapes *shapes,
                       int level) {
    urge_limits limits;
    find_limits(grid, seen, shapes->heights, level, &limits);
    gauge eye = gauge_for(grid, seen, level);
    rect samples = {grid->x * PATCH_CELLS, grid->y * PATCH_CELLS, (grid->x + grid->side - 1) * PATCH_CELLS,
                    (grid->y + grid->side - 1) * PATCH_CELLS};
    for (int32_t i = 0; i < grid->side * grid->side; i++) grid->shapes[i] = NO_SHAPE;
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, page_range_holding(samples)) {
        const page_shape *page = patch_shapes_find(shapes, key);
        if (!page) continue;
        int32_t x = key.x * PAGE_PATCHES - grid->x, y = key.y * PAGE_PATCHES - grid->y;
        take_page(grid, page, (rect){x, y, x + PAGE_PATCHES, y + PAGE_PATCHES}, &eye, &limits);
        self->whole = patch_shape_union(self->whole, page->whole);
    }
}

static void pass_up(const level_patches *grid, level_patches *coarser) {
    int32_t side = grid->side;
    for (int32_t y = 0; y + 2 < side; y += 2) {
        for (int32_t x = 0; x + 2 < side; x += 2) {
            int32_t at = y * side + x, column = (grid->x + x) / 2 - coarser->x, row = (grid->y + y) / 2 - coarser->y;
            if (MIN(column, row) < 0 || MAX(column, row) + 1 >= coarser->side) continue;
            float most = 0;
            for (const float *urge = grid->urges + at; urge <= grid->urges + at + 2 * side; urge += side)
                most = MAX(MAX(most, urge[0]), MAX(urge[1], urge[2]));
            if (most > 0) urge_corners(coarser, column, row, URGE_WHOLE * most, NULL);
            const bool *hole = grid->near_hole + at;
            coarser->near_hole[row * coarser->side + column] = hole[0] | hole[1] | hole[side] | hole[side + 1];
        }
    }
}

/* False if none has any. */
static bool set_weights(level_patches *grid) {
    int any = 0;
    for (int32_t i = 0; i < grid->side * grid->side; i++) {
        int weight = (int)((grid->urges[i] - 1) * (WEIGHT_WHOLE / (URGE_WHOLE - 1)) + 0.5f);
        any |= grid->weights[i] = (uint8_t)MAX(weight, 0);
    }
    return any;
}

void refinement_update(refinement *self, const scene *seen, const patch_shapes *shapes) {
    level_patches *levels = self->levels - PAGE_TEXTURE_FINEST_LEVEL;
    int first = shapes->heights->finest_level, top = seen->view.level_count - 1;
    self->finest_level = self->coarsest_level = top;
    self->whole = NO_SHAPE;
    for (int level = first; level <= top; level++) lay_out(&levels[level], seen, shapes->heights, level);
    for (int level = first; level <= top; level++) {
        take_pages(self, &levels[level], seen, shapes, level);
        if (level == top) break;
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

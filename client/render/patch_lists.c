#include "render/patch_lists.h"

#include "base/numbers.h"

#include <math.h>

typedef struct selection {
    patch_lists *out;
    const scene *seen;
    const refinement *detail;
    float inward[4][3]; /* of the picture's sides */
    float behind_m;     /* how far the centre lies behind the eye */
} selection;

/* Relative to the centre. */
typedef struct box {
    float middle[3], half[3];
} box;

/* A patch of a level, counted from the origin. */
typedef struct patch_place {
    int32_t level, x, y;
} patch_place;

static box box_around(const selection *self, patch_place place, patch_shape shape) {
    const terrane_pose *eye = &self->seen->centre.eye;
    double side = PATCH_CELLS * page_spacing_m(place.level);
    float slack = (float)side / 128, half = (float)side / 2 + slack;
    return (box){{(float)((place.x + 0.5) * side - eye->x), (float)((place.y + 0.5) * side - eye->y),
                  (shape.low_m + shape.high_m) / 2 - (float)eye->z},
                 {half, half, (shape.high_m - shape.low_m) / 2 + slack}};
}

/* The greatest distance along `axis` in the box, or with a `side` of -1 the least. */
static float extent_along(const box *each, const float axis[3], float side) {
    float sum = 0;
    for (int i = 0; i < 3; i++) sum += axis[i] * each->middle[i] + side * fabsf(axis[i]) * each->half[i];
    return sum;
}

static bool is_in_picture(const selection *self, const box *each) {
    float x = MAX(fabsf(each->middle[0]) - each->half[0], 0.0f), y = MAX(fabsf(each->middle[1]) - each->half[1], 0.0f);
    if (x * x + y * y > self->seen->weather.visible_m * self->seen->weather.visible_m) return false;
    for (int side = 0; side < 4; side++) {
        if (extent_along(each, self->inward[side], 1) < 0) return false;
    }
    return true;
}

static int32_t index_in(const level_patches *grid, patch_place place) {
    return (place.y - grid->y) * grid->side + place.x - grid->x;
}

static uint32_t weights_of(const refinement *detail, patch_place place) {
    if (place.level < detail->finest_level) return 0;
    const level_patches *grid = refinement_level(detail, place.level);
    if (place.x < grid->x || place.y < grid->y || MAX(place.x - grid->x, place.y - grid->y) + 1 >= grid->side) return 0;
    const uint8_t *south = grid->weights + index_in(grid, place), *north = south + grid->side;
    return south[0] | (uint32_t)south[1] << 8 | (uint32_t)north[0] << 16 | (uint32_t)north[1] << 24;
}

/* Its north and east edges are samples of its neighbours. */
static patch_shape shape_with_edges(const level_patches *grid, patch_place place) {
    const patch_shape *south = grid->shapes + index_in(grid, place), *north = south + grid->side;
    return patch_shape_union(patch_shape_union(south[0], south[1]), patch_shape_union(north[0], north[1]));
}

/* `ground` is what it covers: the patch itself, or one of the finer level. */
static void add(selection *self, patch_size size, patch_place ground, patch_shape shape, patch made, bool near_hole) {
    box bounds = box_around(self, ground, shape);
    if (!is_in_picture(self, &bounds)) return;
    const float *forward = self->seen->sight.forward;
    float nearest = extent_along(&bounds, forward, -1) + self->behind_m;
    float furthest = extent_along(&bounds, forward, 1) + self->behind_m;
    patch_list *slices = near_hole ? self->out->cut : self->out->solid;
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        if (camera_slice_overlaps(slice, nearest, furthest)) ARRAY_PUSH(&slices[slice].sizes[size], made);
    }
    if (near_hole) ARRAY_PUSH(&self->out->openings.sizes[size], made);
}

/* `coarser` is the shape of the patch that this one blends from. */
static void visit(selection *self, patch_place place, uint32_t weights, patch_shape coarser) {
    box all_heights = box_around(self, place, self->detail->whole);
    if (!is_in_picture(self, &all_heights)) return;
    const level_patches *grid = refinement_level(self->detail, place.level);
    patch_shape shape = shape_with_edges(grid, place);
    patch own = {(place.x - grid->x) * PATCH_CELLS, (place.y - grid->y) * PATCH_CELLS, place.level, weights};
    bool near_hole = grid->near_hole[index_in(grid, place)];

    patch_place quarters[4];
    uint32_t finer[4], any_finer = 0;
    for (int i = 0; i < 4 && weights == UINT32_MAX; i++) {
        int nearest_first = i ^ (all_heights.middle[0] < 0) ^ (all_heights.middle[1] < 0) << 1;
        quarters[i] =
            (patch_place){place.level - 1, 2 * place.x + (nearest_first & 1), 2 * place.y + nearest_first / 2};
        any_finer |= finer[i] = weights_of(self->detail, quarters[i]);
    }
    if (!any_finer) {
        add(self, PATCH_WHOLE, place, weights == UINT32_MAX ? shape : patch_shape_union(shape, coarser), own,
            near_hole);
        return;
    }
    for (int i = 0; i < 4; i++) {
        patch part = {own.x + (quarters[i].x & 1) * PATCH_CELLS / 2, own.y + (quarters[i].y & 1) * PATCH_CELLS / 2,
                      own.level, weights};
        if (finer[i])
            visit(self, quarters[i], finer[i], shape);
        else
            add(self, PATCH_QUARTER, quarters[i], shape, part, near_hole);
    }
}

void patch_lists_select(patch_lists *self, const scene *seen, const refinement *detail) {
    for (patch_size size = 0; size < PATCH_SIZES; size++) {
        for (int slice = 0; slice < DEPTH_SLICES; slice++)
            self->solid[slice].sizes[size].count = self->cut[slice].sizes[size].count = 0;
        self->openings.sizes[size].count = 0;
    }
    const camera *centre = &seen->centre;
    const terrane_pose *eye = &seen->sight.eye;
    const float *forward = seen->sight.forward;
    selection chosen = {self, seen, detail,
                        .behind_m =
                            (float)((centre->eye.x - eye->x) * forward[0] + (centre->eye.y - eye->y) * forward[1] +
                                    (centre->eye.z - eye->z) * forward[2])};
    for (int side = 0; side < 4; side++) {
        const float *across = side < 2 ? centre->right : centre->up;
        float half = side < 2 ? centre->half_width : centre->half_height;
        for (int i = 0; i < 3; i++)
            chosen.inward[side][i] = centre->forward[i] * half + (side & 1 ? 1.0f : -1.0f) * across[i];
    }

    /* The outermost patches may lack their edges' samples. */
    const level_patches *top = refinement_level(detail, detail->coarsest_level);
    for (int32_t y = 0; y + 2 < top->side; y++) {
        for (int32_t x = 0; x + 2 < top->side; x++) {
            const patch_shape *own = &top->shapes[y * top->side + x];
            if (patch_shape_is_known(*own) && patch_shape_is_known(own[top->side + 1]))
                visit(&chosen, (patch_place){detail->coarsest_level, top->x + x, top->y + y}, UINT32_MAX, NO_SHAPE);
        }
    }
}

size_t patch_lists_count_triangles(const patch_lists *self) {
    size_t sum = 0;
    for (patch_size size = 0; size < PATCH_SIZES; size++) {
        size_t each = 2 * patch_size_cells(size) * patch_size_cells(size);
        for (int slice = 0; slice < DEPTH_SLICES; slice++)
            sum += each * (self->solid[slice].sizes[size].count + self->cut[slice].sizes[size].count);
    }
    return sum;
}

void patch_lists_free(patch_lists *self) {
    for (patch_size size = 0; size < PATCH_SIZES; size++) {
        for (int slice = 0; slice < DEPTH_SLICES; slice++) {
            free(self->solid[slice].sizes[size].items);
            free(self->cut[slice].sizes[size].items);
        }
        free(self->openings.sizes[size].items);
    }
}

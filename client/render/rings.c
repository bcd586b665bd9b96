#include "render/rings.h"

#include "base/numbers.h"

#include <cglm/cglm.h>
#include <string.h>

#define NEAREST_M 0.1f
#define RANGE_OVERLAP 1.01f /* so that rounding leaves no gap where two slices meet */

static void project(const scene *seen, float near_m, float far_m, mat4 out) {
    mat4 view, projection;
    vec3 forward, up;
    memcpy(forward, seen->forward, sizeof forward);
    memcpy(up, seen->up, sizeof up);
    glm_look(GLM_VEC3_ZERO, forward, up, view);
    glm_perspective(2 * atanf(seen->half_height), seen->half_width / seen->half_height, near_m, far_m, projection);
    glm_mat4_mul(projection, view, out);
}

void rings_projection(const scene *seen, const depth_range *range, float out[4][4]) {
    mat4 aligned;
    project(seen, range->near_m, range->far_m, aligned);
    memcpy(out, aligned, sizeof aligned);
}

static ring ring_around(const scene *seen, int level) {
    const double snap = 2 * PATCH_CELLS, snap_m = snap * (1 << level);
    return (ring){(int64_t)(floor(seen->eye.x / snap_m + 0.5) * snap) - RING_CELLS / 2,
                  (int64_t)(floor(seen->eye.y / snap_m + 0.5) * snap) - RING_CELLS / 2};
}

static bool is_covered_by(ring finer, int64_t x, int64_t y) {
    return 2 * x >= finer.x && 2 * x < finer.x + RING_CELLS && 2 * y >= finer.y && 2 * y < finer.y + RING_CELLS;
}

/* Relative to the eye. The patch blends towards the next level, so that one's heights count too. */
static void bound_patch(const scene *seen, const height_textures *heights, int level, int64_t x, int64_t y,
                        vec3 box[2]) {
    float low = INFINITY, high = -INFINITY;
    height_textures_bound(heights, level, x, y, PATCH_CELLS, &low, &high);
    if (level + 1 < seen->view.level_count) {
        height_textures_bound(heights, level + 1, x / 2, y / 2, PATCH_CELLS / 2, &low, &high);
    }
    double spacing = 1 << level, west = (double)x * spacing - seen->eye.x, south = (double)y * spacing - seen->eye.y;
    double side = PATCH_CELLS * spacing, slack = spacing / 16;
    glm_vec3_copy((vec3){(float)(west - slack), (float)(south - slack), (float)(low - seen->eye.z - slack)}, box[0]);
    glm_vec3_copy(
        (vec3){(float)(west + side + slack), (float)(south + side + slack), (float)(high - seen->eye.z + slack)},
        box[1]);
}

/* The least and the greatest distance along `axis` in the box. */
static void extent_along(vec3 box[2], const float axis[3], float *least, float *greatest) {
    *least = *greatest = 0;
    for (int i = 0; i < 3; i++) {
        *least += axis[i] * box[axis[i] < 0][i];
        *greatest += axis[i] * box[axis[i] >= 0][i];
    }
}

static bool is_in_picture(const scene *seen, vec3 box[2]) {
    float gap_x = MAX(MAX(box[0][0], -box[1][0]), 0.0f), gap_y = MAX(MAX(box[0][1], -box[1][1]), 0.0f);
    if (hypotf(gap_x, gap_y) > seen->visible_m) return false;
    for (int side = 0; side < 4; side++) {
        const float *across = side < 2 ? seen->right : seen->up;
        float half = side < 2 ? seen->half_width : seen->half_height, inward[3], least, greatest;
        for (int i = 0; i < 3; i++) inward[i] = seen->forward[i] * half + (side & 1 ? across[i] : -across[i]);
        extent_along(box, inward, &least, &greatest);
        if (greatest < 0) return false;
    }
    return true;
}

static void select_ring(const scene *seen, const height_textures *heights, int level, bool has_hole, patch_lists *out) {
    ring own = out->rings[level];
    for (int32_t i = 0; i < RING_PATCHES * RING_PATCHES; i++) {
        patch each = {i % RING_PATCHES * PATCH_CELLS, i / RING_PATCHES * PATCH_CELLS, level};
        if (has_hole && is_covered_by(out->rings[level - 1], own.x + each.x, own.y + each.y)) continue;
        vec3 box[2];
        bound_patch(seen, heights, level, own.x + each.x, own.y + each.y, box);
        if (!is_in_picture(seen, box)) continue;
        float nearest, furthest;
        extent_along(box, seen->forward, &nearest, &furthest);
        for (depth_range *range = out->ranges; range < out->ranges + DEPTH_RANGE_COUNT; range++) {
            if (nearest <= range->far_m && furthest >= range->near_m) range->patches[range->count++] = each;
        }
    }
}

void rings_select(const scene *seen, const height_textures *heights, patch_lists *out) {
    /* Each slice spans a ratio of a few hundred, so depth resolves about a ten-thousandth of the distance, or better.
     */
    static const float borders_m[DEPTH_RANGE_COUNT + 1] = {NEAREST_M, 30, 9000, 8e6f};
    for (int i = 0; i < DEPTH_RANGE_COUNT; i++) {
        out->ranges[i].near_m = borders_m[i];
        out->ranges[i].far_m = borders_m[i + 1] * RANGE_OVERLAP;
        out->ranges[i].count = 0;
    }
    bool has_hole = false;
    for (int level = 0; level < seen->view.level_count; level++) {
        out->rings[level] = ring_around(seen, level);
        /* From this far, a ring has wholly become the next one, which can close over it. */
        if (seen->view.clearance[level] >= BLEND_END_CELLS * (double)(1 << level)) continue;
        select_ring(seen, heights, level, has_hole, out);
        has_hole = true;
    }
}

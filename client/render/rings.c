#include "render/rings.h"

#include "base/numbers.h"

#include <cglm/cglm.h>

static ring ring_around(const scene *seen, int level) {
    const double snap = 2 * PATCH_CELLS, snap_m = snap * (1 << level);
    int half = seen->effort->ring_cells / 2;
    return (ring){(int64_t)(floor(seen->centre.eye.x / snap_m + 0.5) * snap) - half,
                  (int64_t)(floor(seen->centre.eye.y / snap_m + 0.5) * snap) - half};
}

static bool is_covered_by(ring finer, int ring_cells, int64_t x, int64_t y) {
    return 2 * x >= finer.x && 2 * x < finer.x + ring_cells && 2 * y >= finer.y && 2 * y < finer.y + ring_cells;
}

/* Widens a range of heights to cover a small square of a level's samples, both ends included. */
static void cover_heights(const page_texture *heights, int level, int64_t x, int64_t y, int64_t side, float range[2]) {
    for (int corner = 0; corner < 4; corner++) {
        int64_t column = x + (corner & 1) * side, row = y + (corner >> 1) * side;
        const page_facts *facts = &page_texture_slot(heights, level, column, row)->facts;
        const float *bounds =
            facts->bounds_m[(row & (PAGE_SIDE - 1)) / BOUND_SIDE][(column & (PAGE_SIDE - 1)) / BOUND_SIDE];
        range[0] = MIN(range[0], bounds[0]);
        range[1] = MAX(range[1], bounds[1]);
    }
}

/* Relative to the rings' centre. The patch blends towards the next level, so that one's heights count too. */
static void bound_patch(const scene *seen, const page_texture *heights, int level, int64_t x, int64_t y, vec3 box[2]) {
    const terrane_pose *eye = &seen->centre.eye;
    float range[] = {INFINITY, -INFINITY};
    cover_heights(heights, level, x, y, PATCH_CELLS, range);
    if (level + 1 < seen->view.level_count) cover_heights(heights, level + 1, x / 2, y / 2, PATCH_CELLS / 2, range);
    double spacing = 1 << level, west = (double)x * spacing - eye->x, south = (double)y * spacing - eye->y;
    double side = PATCH_CELLS * spacing, slack = spacing / 16;
    glm_vec3_copy((vec3){(float)(west - slack), (float)(south - slack), (float)(range[0] - eye->z - slack)}, box[0]);
    glm_vec3_copy(
        (vec3){(float)(west + side + slack), (float)(south + side + slack), (float)(range[1] - eye->z + slack)},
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

static bool is_in_picture(const camera *sight, float visible_m, vec3 box[2]) {
    float gap_x = MAX(MAX(box[0][0], -box[1][0]), 0.0f), gap_y = MAX(MAX(box[0][1], -box[1][1]), 0.0f);
    if (gap_x * gap_x + gap_y * gap_y > visible_m * visible_m) return false;
    for (int side = 0; side < 4; side++) {
        const float *across = side < 2 ? sight->right : sight->up;
        float half = side < 2 ? sight->half_width : sight->half_height, inward[3], least, greatest;
        for (int i = 0; i < 3; i++) inward[i] = sight->forward[i] * half + (side & 1 ? across[i] : -across[i]);
        extent_along(box, inward, &least, &greatest);
        if (greatest < 0) return false;
    }
    return true;
}

static void select_ring(const scene *seen, const page_texture *heights, int level, patch_lists *out) {
    const terrane_pose *eye = &seen->sight.eye, *centre = &seen->centre.eye;
    const float *forward = seen->sight.forward;
    float behind_m = (float)((eye->x - centre->x) * forward[0] + (eye->y - centre->y) * forward[1] +
                             (eye->z - centre->z) * forward[2]);
    int cells = seen->effort->ring_cells, across = cells / PATCH_CELLS;
    ring own = out->rings[level];
    for (int32_t i = 0; i < across * across; i++) {
        patch each = {i % across * PATCH_CELLS, i / across * PATCH_CELLS, level};
        if (out->ring_count && is_covered_by(out->rings[level - 1], cells, own.x + each.x, own.y + each.y)) continue;
        vec3 box[2];
        bound_patch(seen, heights, level, own.x + each.x, own.y + each.y, box);
        if (!is_in_picture(&seen->centre, seen->weather.visible_m, box)) continue;
        float nearest, furthest;
        extent_along(box, forward, &nearest, &furthest);
        for (int slice = 0; slice < DEPTH_SLICES; slice++) {
            patch_list *into = &out->slices[slice];
            if (camera_slice_overlaps(slice, nearest - behind_m, furthest - behind_m))
                into->patches[into->count++] = each;
        }
    }
    out->ring_count++;
}

void rings_select(const scene *seen, const page_texture *heights, patch_lists *out) {
    for (int slice = 0; slice < DEPTH_SLICES; slice++) out->slices[slice].count = 0;
    out->ring_count = 0;
    for (int level = 0; level < seen->view.level_count; level++) {
        out->rings[level] = ring_around(seen, level);
        /* From this far, a ring has wholly become the next one, which can close over it. */
        double gone_m = rings_blend_end(seen->effort->ring_cells) * page_spacing_m(level);
        if (level >= heights->finest_level && seen->view.clearance[level] < gone_m)
            select_ring(seen, heights, level, out);
    }
}

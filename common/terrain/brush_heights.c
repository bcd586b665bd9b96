/* The part of brush.h that shapes the ground. */
#include "terrain/brush.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/brush_erosion.h"
#include "terrain/height_page.h"

#include <math.h>

enum { SMOOTH_MAX_REACH = BRUSH_MAX_MARGIN, ERODE_MARGIN = 8, JOINT_REACH = 2, GRAIN_LEAST_RADIUS = 12 }; /* samples */

int32_t brush_grain_level(const brush_dab *dab, int32_t finest_level) {
    int32_t level = 0;
    while (level > finest_level && dab->radius_mm < (GRAIN_LEAST_RADIUS * 1000) >> -level) level--;
    return level;
}

static int32_t grain_mm(const brush_dab *dab, int32_t finest_level) {
    return 1000 >> -brush_grain_level(dab, finest_level);
}

int32_t brush_margin(const brush_dab *dab, int32_t level, int32_t finest_level) {
    int32_t coarser_by = level - brush_grain_level(dab, finest_level);
    int32_t grains =
        dab->tool == BRUSH_SMOOTH
            ? (int32_t)clamp_integer(dab->radius_mm / (6 * grain_mm(dab, finest_level)), 1, SMOOTH_MAX_REACH)
        : dab->tool == BRUSH_ERODE ? ERODE_MARGIN
        : dab->tool == BRUSH_RAMP  ? JOINT_REACH
                                   : 0;
    return coarser_by >= 0 ? grains >> coarser_by : grains << -coarser_by;
}

/* What a level's triangles make of the round kernel at its centre. Never zero: the smallest radius reaches the nearest
 * sample. */
static double weight_at_centre(const brush_dab *dab, int32_t level) {
    brush_dab full = *dab;
    full.weakness = 0;
    double side = page_spacing_m(level), side_mm = side * 1000;
    double x = floor((double)dab->x_mm / side_mm) * side, y = floor((double)dab->y_mm / side_mm) * side;
    return height_in_cell(brush_weight(&full, x, y), brush_weight(&full, x + side, y), brush_weight(&full, x, y + side),
                          brush_weight(&full, x + side, y + side), ((double)dab->x_mm - x * 1000) / side_mm,
                          ((double)dab->y_mm - y * 1000) / side_mm);
}

static double lattice_value(int64_t x, int64_t y, uint32_t octave) {
    return scramble((uint32_t)x * 0x8da6b343u + (uint32_t)y * 0xd8163841u + octave) / 2147483648.0 - 1;
}

/* From -1 to 1. It is fixed to the world, so the dabs of a drag deepen the same bumps instead of averaging out. */
static double roughness_at(int32_t radius_mm, double grain_m, double x_m, double y_m) {
    double sum = 0, most = 0, amplitude = 1, cell_m = 2 * grain_m;
    while (cell_m * 6000 < radius_mm) cell_m *= 2;
    for (int octaves = 0; cell_m >= 2 * grain_m && octaves < 4; cell_m /= 2, amplitude /= 2, octaves++) {
        double x = (0.8 * x_m + 0.6 * y_m) / cell_m, y = (0.8 * y_m - 0.6 * x_m) / cell_m; /* turned off the grid */
        int64_t west = (int64_t)floor(x), south = (int64_t)floor(y);
        double u = smoothstep(x - (double)west), v = smoothstep(y - (double)south), rows[2];
        for (int row = 0; row < 2; row++)
            rows[row] = lattice_value(west, south + row, (uint32_t)cell_m) * (1 - u) +
                        lattice_value(west + 1, south + row, (uint32_t)cell_m) * u;
        sum += amplitude * (rows[0] * (1 - v) + rows[1] * v);
        most += amplitude;
    }
    return sum / most;
}

/* In place, along one line. The box narrows towards the ends, where it stays centred, so that a plane is left alone. */
static void blur_line(double *values, int32_t count, int32_t stride, int32_t reach, double *sums) {
    for (int32_t i = 0; i < count; i++) sums[i + 1] = sums[i] + values[i * stride];
    for (int32_t i = 0; i < count; i++) {
        int32_t own = MIN(reach, MIN(i, count - 1 - i));
        values[i * stride] = (sums[i + own + 1] - sums[i - own]) / (2 * own + 1);
    }
}

/* The heights that the tool moves `window` towards, or NULL if they need no table. The caller frees them. */
static double *tabulate_goal(const brush_dab *dab, const brush_ground *ground, rect window) {
    if (dab->tool != BRUSH_SMOOTH && dab->tool != BRUSH_ERODE) return NULL;
    int32_t width = window.x1 - window.x0, height = window.y1 - window.y0;
    double *goal = memory_alloc(rect_count(window), sizeof *goal), *next = goal;
    for (int32_t y = window.y0; y < window.y1; y++) {
        const int32_t *row = ground->mm + (y - ground->samples.y0) * (ground->samples.x1 - ground->samples.x0);
        for (int32_t x = window.x0; x < window.x1; x++) *next++ = row[x - ground->samples.x0];
    }
    if (dab->tool == BRUSH_ERODE) {
        brush_erode(goal, width, height, page_spacing_m(ground->level));
        return goal;
    }
    int32_t reach = brush_margin(dab, ground->level, ground->finest_level);
    SCOPED_MEMORY double *sums = memory_alloc((size_t)MAX(width, height) + 1, sizeof *sums);
    for (int32_t y = 0; y < height; y++) blur_line(goal + y * width, width, 1, reach, sums);
    for (int32_t x = 0; x < width; x++) blur_line(goal + x, height, width, reach, sums);
    return goal;
}

/* It has room for the directions between samples. It is 0 where the ground is not at the end's height, or is too steep
 * to be a way. */
double brush_joint_grade(const brush_dab *dab, const brush_ground *ground, int end) {
    const int64_t start_mm[] = {dab->x_mm, dab->y_mm, dab->amount_mm}, *end_mm = end ? dab->end_mm : start_mm;
    double least_mm = grain_mm(dab, ground->finest_level);
    double spacing_mm = page_spacing_m(ground->level) * 1000, steepest = 0;
    double reach_mm = clamp((double)dab->radius_mm * dab->hardness / BRUSH_FULL, least_mm, JOINT_REACH * least_mm);
    int32_t west = (int32_t)floor((double)end_mm[0] / spacing_mm),
            south = (int32_t)floor((double)end_mm[1] / spacing_mm);
    rect near = rect_intersection(rect_widen((rect){west, south, west + 1, south + 1}, JOINT_REACH), ground->samples);
    for (int32_t y = near.y0; y < near.y1; y++) {
        for (int32_t x = near.x0; x < near.x1; x++) {
            double east = x * spacing_mm - (double)end_mm[0], north = y * spacing_mm - (double)end_mm[1];
            double distance_mm = sqrt(east * east + north * north);
            if (distance_mm < 0.4 * least_mm || distance_mm > reach_mm) continue;
            double rise_mm = (double)(ground->mm[rect_index(ground->samples, x, y)] - end_mm[2]);
            steepest = MAX(steepest, fabs(rise_mm) / distance_mm);
        }
    }
    return steepest > 1 ? 0 : steepest * 1.25;
}

/* Past its ends a ramp is level, which fills the outside of a bend. But ground that already leads up to an end, such as
 * the ramp before it, keeps its grade. */
static double ramp_goal(const brush_dab *dab, const double joint_grades[2], double x_m, double y_m, double ground_mm) {
    double progress = brush_ramp_progress(dab, x_m, y_m), within = clamp(progress, 0, 1);
    double goal_mm = dab->amount_mm + within * (double)(dab->end_mm[2] - dab->amount_mm);
    if (progress == within) return goal_mm;
    double east = (double)(dab->end_mm[0] - dab->x_mm), north = (double)(dab->end_mm[1] - dab->y_mm);
    double slack_mm = joint_grades[progress > 1] * fabs(progress - within) * sqrt(east * east + north * north);
    return clamp(ground_mm, goal_mm - slack_mm, goal_mm + slack_mm);
}

static void find_differences(const brush_dab *dab, const brush_ground *ground, rect part, bool is_weighed,
                             int32_t *out_mm) {
    int32_t margin = brush_margin(dab, ground->level, ground->finest_level);
    rect window = rect_intersection(rect_widen(part, margin), ground->samples);
    SCOPED_MEMORY double *goal = tabulate_goal(dab, ground, window);
    double spacing = page_spacing_m(ground->level), grain_m = grain_mm(dab, ground->finest_level) / 1000.0;
    double rise_mm = dab->tool == BRUSH_RAISE && !dab->shape
                         ? dab->amount_mm / weight_at_centre(dab, ground->finest_level)
                         : dab->amount_mm;
    bool reads_ground = brush_reads_ground(dab->tool);
    double joint_grades[2] = {0};
    for (int end = 0; dab->tool == BRUSH_RAMP && end < 2; end++)
        joint_grades[end] = ground->joint_grades ? ground->joint_grades[end] : brush_joint_grade(dab, ground, end);
    for (int32_t y = part.y0; y < part.y1; y++) {
        for (int32_t x = part.x0; x < part.x1; x++) {
            double weight = is_weighed ? brush_weight(dab, x * spacing, y * spacing) : 1, change = rise_mm;
            double ground_mm = reads_ground ? ground->mm[rect_index(ground->samples, x, y)] : 0;
            if (goal) change = goal[rect_index(window, x, y)];
            if (weight > 0 && dab->tool == BRUSH_ROUGHEN)
                change *= roughness_at(dab->radius_mm, grain_m, x * spacing, y * spacing);
            if (weight > 0 && dab->tool == BRUSH_RAMP)
                change = ramp_goal(dab, joint_grades, x * spacing, y * spacing, ground_mm);
            change -= ground_mm;
            *out_mm++ = round_to_int32(clamp(change * weight, -2.0 * HEIGHT_MAX_MM, 2.0 * HEIGHT_MAX_MM));
        }
    }
}

void brush_height_differences(const brush_dab *dab, const brush_ground *ground, rect part, int32_t *out_mm) {
    find_differences(dab, ground, part, true, out_mm);
}

void brush_height_full_differences(const brush_dab *dab, const brush_ground *ground, rect part, int32_t *out_mm) {
    find_differences(dab, ground, part, false, out_mm);
}

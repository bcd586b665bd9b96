#include "terrain/water_page.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

/* Two waters that differ by more lie on either side of a dam, and must not run into each other. */
enum { SAME_SURFACE_MM = 500 };

static void add_corner(water_blend *sum, const water_sample *corner, double weight, double east, double north) {
    double speed = sqrt(corner->flow[0] * corner->flow[0] + corner->flow[1] * corner->flow[1]);
    double offset = (double)corner->offset / WATER_UNITS_PER_SAMPLE;
    double moved = offset + (speed > 0 ? (corner->flow[0] * north - corner->flow[1] * east) / speed : 0);
    sum->surface_m += weight * corner->surface_mm / 1000;
    sum->depth_m += weight * corner->depth * WATER_DEPTH_UNIT_MM / 1000;
    sum->inside += weight * ((double)corner->inside / WATER_UNITS_PER_SAMPLE + fabs(offset) - fabs(moved));
    sum->offset += weight * moved;
    for (int axis = 0; axis < 2; axis++)
        sum->flow_m_per_s[axis] += weight * corner->flow[axis] / WATER_UNITS_PER_M_PER_S;
}

water_blend water_blend_cell(const water_sample corners[4], double u, double v) {
    double weights[4] = {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v}, most = 0, total = 0;
    const water_sample *lead = NULL;
    for (int i = 0; i < 4; i++) {
        if (corners[i].body && weights[i] > most) most = weights[i], lead = &corners[i];
    }
    if (!lead) return (water_blend){0};
    for (int i = 0; i < 4; i++) {
        bool is_near = corners[i].body && abs(corners[i].surface_mm - lead->surface_mm) < SAME_SURFACE_MM;
        if (corners[i].body != lead->body && !is_near) weights[i] = 0;
        total += weights[i];
    }
    water_blend sum = {.body = lead->body};
    for (int i = 0; i < 4; i++) add_corner(&sum, &corners[i], weights[i] / total, u - (i & 1), v - (i >> 1));
    return sum;
}

static int32_t round_within(double value, double low, double high) {
    return round_to_int32(clamp(value, low, high));
}

water_sample water_sample_make(const water_blend *exact) {
    if (!exact->body) return (water_sample){0};
    water_sample made = {round_within(exact->surface_m * 1000, -HEIGHT_MAX_MM, HEIGHT_MAX_MM),
                         exact->body,
                         (uint16_t)round_within(exact->depth_m * 1000 / WATER_DEPTH_UNIT_MM, 0, UINT16_MAX),
                         (int8_t)round_within(exact->inside * WATER_UNITS_PER_SAMPLE, -INT8_MAX, INT8_MAX),
                         (int8_t)round_within(exact->offset * WATER_UNITS_PER_SAMPLE, -INT8_MAX, INT8_MAX),
                         {0}};
    for (int axis = 0; axis < 2; axis++) {
        made.flow[axis] =
            (int16_t)round_within(exact->flow_m_per_s[axis] * WATER_UNITS_PER_M_PER_S, -WATER_MAX_FLOW, WATER_MAX_FLOW);
    }
    return made;
}

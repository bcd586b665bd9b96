/* Points and directions in doubles, which places far from the origin need and cglm lacks. */
#pragma once

#include <math.h>

typedef struct vector {
    double x, y, z;
} vector;

static inline vector vector_from(const double xyz[3]) {
    return (vector){xyz[0], xyz[1], xyz[2]};
}

/* a + b * scale */
static inline vector vector_step(vector a, vector b, double scale) {
    return (vector){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static inline vector vector_minus(vector a, vector b) {
    return (vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vector vector_times(vector a, double scale) {
    return (vector){a.x * scale, a.y * scale, a.z * scale};
}

static inline vector vector_between(vector a, vector b, double share) {
    return vector_step(a, vector_minus(b, a), share);
}

static inline double vector_dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector vector_cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector_length(vector a) {
    return sqrt(vector_dot(a, a));
}

/* Zero stays zero. */
static inline vector vector_unit(vector a) {
    double length = vector_length(a);
    return length > 0 ? vector_times(a, 1 / length) : a;
}

/* The point of a segment that is nearest to `point`. */
static inline vector vector_nearest_on(vector point, vector from, vector to) {
    vector along = vector_minus(to, from);
    double share = vector_dot(vector_minus(point, from), along) / vector_dot(along, along);
    return vector_step(from, along, share > 1 ? 1 : share > 0 ? share : 0);
}

/* Moves `from` towards `to`, by at most `reach`. */
static inline vector vector_approach(vector from, vector to, double reach) {
    double distance = vector_length(vector_minus(to, from));
    return distance <= reach ? to : vector_between(from, to, reach / distance);
}

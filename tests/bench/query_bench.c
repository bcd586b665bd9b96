/* Heights and rays on resident lidar, beside plain code on one array of the same samples. Each figure is the quickest
 * of several rounds, taken in turn. */
#include "resident_ground.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <terrane.h>

enum { REACH_M = 480, ACROSS = 2 * REACH_M + 1, QUERIES = 1 << 18, RAYS = 2000, RAY_M = 1000, ROUNDS = 41 };

static float samples[ACROSS][ACROSS];
static double places[QUERIES][2];
static volatile double sink;

static inline double bilinear(double x, double y) {
    int column = (int)(x + REACH_M), row = (int)(y + REACH_M);
    double u = x + REACH_M - column, v = y + REACH_M - row;
    const float *south = &samples[row][column], *north = south + ACROSS;
    double low = south[0] + u * (south[1] - south[0]), high = north[0] + u * (north[1] - north[0]);
    return low + v * (high - low);
}

enum { BY_ARRAY, BY_PROBE, BY_CLIENT, WAY_COUNT };

static double time_heights(int way, const terrane_client *client, terrane_probe *probe) {
    double start_s = clock_cpu_seconds(), sum = 0, height = 0;
    for (size_t i = 0; i < QUERIES && way == BY_ARRAY; i++) sum += bilinear(places[i][0], places[i][1]);
    for (size_t i = 0; i < QUERIES && way == BY_PROBE; i++) {
        if (terrane_probe_height(probe, places[i][0], places[i][1], &height) == TERRANE_GROUND) sum += height;
    }
    for (size_t i = 0; i < QUERIES && way == BY_CLIENT; i++) {
        if (terrane_height(client, 0, places[i][0], places[i][1], &height) == TERRANE_GROUND) sum += height;
    }
    sink = sum;
    return clock_cpu_seconds() - start_s;
}

static void measure_heights(const terrane_client *client, terrane_probe *probe, double spread_m) {
    uint32_t seed = 0;
    for (size_t i = 0; i < 2 * QUERIES; i++) places[i / 2][i % 2] = (resident_ground_random(&seed) - 0.5) * spread_m;
    double best_s[WAY_COUNT] = {INFINITY, INFINITY, INFINITY};
    for (int i = 0; i < ROUNDS * WAY_COUNT; i++)
        best_s[i % WAY_COUNT] = fmin(best_s[i % WAY_COUNT], time_heights(i % WAY_COUNT, client, probe));
    printf("  heights at random over %3.0f m: probe %.0f M/s   bilinear array %.0f M/s   ratio %.2f   terrane_height "
           "%.0f M/s\n",
           spread_m, QUERIES / best_s[BY_PROBE] / 1e6, QUERIES / best_s[BY_ARRAY] / 1e6,
           best_s[BY_PROBE] / best_s[BY_ARRAY], QUERIES / best_s[BY_CLIENT] / 1e6);
}

static inline double clearance_in_cell(const terrane_ray *ray, int column, int row, double t) {
    const float *south = &samples[row][column], *north = south + ACROSS;
    double u = ray->origin[0] + REACH_M + t * ray->direction[0] - column;
    double v = ray->origin[1] + REACH_M + t * ray->direction[1] - row;
    double east = south[1] - south[0], fold = north[1] - north[0] - east;
    return ray->origin[2] + t * ray->direction[2] -
           (south[0] + u * east + v * (north[0] - south[0]) + MIN(u, v) * fold);
}

/* Amanatides and Woo's walk, for a ray of unit length that starts above the ground. Returns how far it got. If it
 * `culls`, it looks at a cell's two triangles only where the ray dips under the highest corner. */
static inline double step_cell_by_cell(const terrane_ray *ray, bool culls) {
    const double x = ray->origin[0] + REACH_M, y = ray->origin[1] + REACH_M, *way = ray->direction;
    int column = (int)x, row = (int)y, step_x = way[0] > 0 ? 1 : -1, step_y = way[1] > 0 ? 1 : -1;
    double next_x = (column + (step_x > 0) - x) / way[0], next_y = (row + (step_y > 0) - y) / way[1];
    const double per_x = fabs(1 / way[0]), per_y = fabs(1 / way[1]);
    for (double t = 0; t < ray->max_distance;) {
        double leaves = MIN(MIN(next_x, next_y), ray->max_distance);
        const float *south = &samples[row][column], *north = south + ACROSS;
        if (!culls || ray->origin[2] + way[2] * (way[2] < 0 ? leaves : t) <=
                          MAX(MAX(south[0], south[1]), MAX(north[0], north[1]))) {
            const double stops[] = {t, clamp((y - row - x + column) / (way[0] - way[1]), t, leaves), leaves};
            for (int i = 1; i < 3; i++) {
                double after = clearance_in_cell(ray, column, row, stops[i]);
                if (after > 0) continue;
                double before = clearance_in_cell(ray, column, row, stops[i - 1]);
                return stops[i - 1] + (stops[i] - stops[i - 1]) * before / (before - after);
            }
        }
        t = leaves;
        if (next_x < next_y)
            column += step_x, next_x += per_x;
        else
            row += step_y, next_y += per_y;
    }
    return ray->max_distance;
}

/* From `eye_m` over the ground to a point on the ground 1 km away, with nothing between. False if there are too few. */
static bool choose_rays(double eye_m, terrane_ray *rays) {
    uint32_t seed = 0;
    size_t count = 0;
    for (int tries = 0; count < RAYS && tries < 3000 * RAYS; tries++) {
        double x = (2 * resident_ground_random(&seed) - 1) * (REACH_M - 3),
               y = (2 * resident_ground_random(&seed) - 1) * (REACH_M - 3);
        double angle = 2 * PI * resident_ground_random(&seed), east = RAY_M * cos(angle), north = RAY_M * sin(angle);
        if (MAX(fabs(x + east), fabs(y + north)) > REACH_M - 3) continue;
        double z = bilinear(x, y) + eye_m, up = bilinear(x + east, y + north) - z, length = hypot(RAY_M, up);
        rays[count] = (terrane_ray){{x, y, z}, {east / length, north / length, up / length}, length + 1};
        count += step_cell_by_cell(&rays[count], true) > length - 5;
    }
    return count == RAYS;
}

static status measure_rays(const char *name, terrane_probe *probe, double eye_m, fault *why) {
    static terrane_ray rays[RAYS];
    static double stepped[RAYS];
    static terrane_hit hits[RAYS];
    if (!choose_rays(eye_m, rays)) {
        printf("  %-8s from %3.0f m up: too few clear lines of 1 km\n", name, eye_m);
        return STATUS_OK;
    }
    double plain_s = INFINITY, culling_s = INFINITY, pyramid_s = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start_s = clock_cpu_seconds();
        for (size_t i = 0; i < RAYS; i++) sink = step_cell_by_cell(&rays[i], false);
        double second_s = clock_cpu_seconds();
        for (size_t i = 0; i < RAYS; i++) stepped[i] = step_cell_by_cell(&rays[i], true);
        double third_s = clock_cpu_seconds();
        for (size_t i = 0; i < RAYS; i++) terrane_probe_ray(probe, &rays[i], &hits[i], NULL);
        pyramid_s = fmin(pyramid_s, clock_cpu_seconds() - third_s);
        culling_s = fmin(culling_s, third_s - second_s);
        plain_s = fmin(plain_s, second_s - start_s);
    }
    printf("  %-8s from %3.0f m up: a 1 km ray %.2f us   cell by cell %.1f us, ratio %.1f   with culling %.1f us, "
           "ratio %.1f\n",
           name, eye_m, pyramid_s / RAYS * 1e6, plain_s / RAYS * 1e6, plain_s / pyramid_s, culling_s / RAYS * 1e6,
           culling_s / pyramid_s);
    /* The array's floats are off by micrometres, which decides the odd ray that just grazes a crest. */
    size_t differing = 0;
    for (size_t i = 0; i < RAYS; i++) differing += fabs(hits[i].distance - stepped[i]) > 0.05;
    return differing <= RAYS / 500 ? STATUS_OK
                                   : FAIL(why, STATUS_INVALID, "%zu rays end elsewhere than the baseline's", differing);
}

BENCHMARK(query) {
    if (!resident_ground_is_at_hand(context)) return STATUS_OK;
    status result = STATUS_OK;
    for (int model = 0; model < LIDAR_COUNT && result == STATUS_OK; model++) {
        resident_ground ground;
        TRY(resident_ground_open(context, model, REACH_M + PAGE_SIDE, &ground, why));
        for (int y = 0; y < ACROSS; y++) {
            for (int x = 0; x < ACROSS; x++)
                samples[y][x] = (float)resident_ground_height(&ground, x - REACH_M, y - REACH_M);
        }
        terrane_probe *probe = terrane_probe_create(ground.client);
        if (model == 0) measure_heights(ground.client, probe, 2 * REACH_M);
        if (model == 0) measure_heights(ground.client, probe, 2 * PAGE_SIDE);
        result = measure_rays(ground.name, probe, 100, why);
        if (result == STATUS_OK) result = measure_rays(ground.name, probe, 2, why);
        terrane_probe_destroy(probe);
        resident_ground_close(&ground);
    }
    return result;
}

/* 1,000 bodies on the Oso landslide, on one thread. The baseline is the time that they simulate. */
#include "resident_ground.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "physics/physics_world.h"

#include <stdio.h>

enum { BODIES = 1000, STEPS = 600, REACH_M = 500 };

static void measure(const resident_ground *ground, const char *scene, size_t clouds, double spread_m) {
    physics_world *play = physics_world_create(ground->client);
    uint32_t seed = 0;
    for (size_t i = 0; i < clouds; i++) {
        double x = (resident_ground_random(&seed) - 0.5) * spread_m,
               y = (resident_ground_random(&seed) - 0.5) * spread_m;
        vector place = {x, y, resident_ground_height(ground, x, y) + 5 + (double)i * (spread_m > 0 ? 0 : 6)};
        physics_world_throw(play, &(confetti_desc){BODIES / clouds, place, .shape = SOLID_SHAPE_COUNT, .seed = seed});
    }
    double ms[STEPS], total_ms = 0, moving = 0;
    for (size_t step = 0; step < STEPS; step++) {
        double start_s = clock_cpu_seconds();
        physics_world_gather(play);
        physics_world_step(play, &(walker_input){0});
        total_ms += ms[step] = (clock_cpu_seconds() - start_s) * 1000;
        for (size_t i = 0; i < bodies_count(play->things); i++)
            moving += bodies_at(play->things, i)->state == BODY_MOVING;
    }
    double median_ms = bench_median(ms, STEPS);
    printf("  %-10s %4.0f awake on average   a step of %.1f ms takes %.2f ms, at worst %.2f   %.1f times real time\n",
           scene, moving / STEPS, PHYSICS_STEP_S * 1000, median_ms, ms[STEPS - 1],
           STEPS * PHYSICS_STEP_S * 1000 / total_ms);
    physics_world_destroy(play);
}

BENCHMARK(bodies) {
    if (!resident_ground_is_at_hand(context)) return STATUS_OK;
    resident_ground ground;
    TRY(resident_ground_open(context, LIDAR_OSO, REACH_M, &ground, why));
    measure(&ground, "one throw", 1, 0);
    measure(&ground, "scattered", 100, REACH_M);
    measure(&ground, "one heap", 10, 0);
    resident_ground_close(&ground);
    return STATUS_OK;
}

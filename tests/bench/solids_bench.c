/* A step of the walker and of 200 bodies among things. The baseline is the same step on bare ground. */
#include "bench.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/numbers.h"
#include "physics/physics_world.h"
#include "simulator/simulation.h"

#include <stdio.h>

enum { STEPS = 1800, BODIES = 200, FLOOR_SIDE = 500, TOWN_SIDE = 224, PATIENCE_MS = 600000 };

/* Its bumps are too high to be simplified away. */
static status save_floor(fault *why) {
    SCOPED(buffer) text = {0};
    for (uint32_t i = 0; i < FLOOR_SIDE * FLOOR_SIDE; i++) {
        int column = (int)i % FLOOR_SIDE - FLOOR_SIDE / 2, row = (int)i / FLOOR_SIDE - FLOOR_SIDE / 2;
        buffer_print(&text, "v %g %.3f %g\n", column * 0.25, scramble(i) % 100 * 0.001, row * 0.25);
    }
    for (int i = 1; i <= FLOOR_SIDE * (FLOOR_SIDE - 1); i++) {
        if (i % FLOOR_SIDE) buffer_print(&text, "f %d %d %d %d\n", i, i + FLOOR_SIDE, i + FLOOR_SIDE + 1, i + 1);
    }
    return file_write("floor.obj", buffer_bytes(&text), FILE_REPLACE_UNSYNCED, why);
}

/* In microseconds of processor time. `first` is all the work until the first step has been taken. */
static void time_steps(simulation *sim, physics_world *play, const char *what) {
    double us[STEPS] = {0};
    for (int step = 0; step < STEPS && sim->now_ms < PATIENCE_MS;) {
        double start_s = clock_cpu_seconds();
        bool is_here = physics_world_gather(play);
        if (is_here) physics_world_step(play, &(walker_input){step * 0.3, 1, .runs = true});
        us[step] += (clock_cpu_seconds() - start_s) * 1e6;
        step += is_here;
        if (!is_here) simulation_step(sim);
    }
    double mean_us = 0;
    for (int step = 1; step < STEPS; step++) mean_us += us[step] / (STEPS - 1);
    bench_median(us + 1, STEPS - 1);
    printf("   %s: first %6.0f us, mean %5.1f, worst %5.0f", what, us[0], mean_us, us[STEPS - 1]);
}

static status measure(const char *scene, const char *objects, fault *why) {
    world_file file = {0};
    status result = bench_make_world(scene, objects, &file, why);
    if (result != STATUS_OK) world_file_close(&file);
    TRY(result);
    simulation *sim = simulation_create(file, (server_desc){0}, 1);
    terrane_client *client =
        simulation_add_client(sim, link_simulator_add_link(sim->network, (link_conditions){.delay_ms = 1}), NULL, 0);
    while (client->state != TERRANE_READY && sim->now_ms < PATIENCE_MS) simulation_step(sim);
    physics_world *play = physics_world_create(client);
    printf("  %-7s", scene);
    physics_world_walk(play, &(terrane_pose){-25, 0, .z = 4});
    time_steps(sim, play, "walker");
    play->mode = EYE_FLIES;
    physics_world_throw(play, &(confetti_desc){BODIES, {0, 0, 9}, {8, 0, 0}, .shape = SOLID_SHAPE_COUNT});
    time_steps(sim, play, "bodies");
    printf("\n");
    physics_world_destroy(play);
    result = sim->now_ms < PATIENCE_MS ? STATUS_OK : FAIL(why, STATUS_NETWORK, "the things never came");
    simulation_stop(sim);
    return result;
}

BENCHMARK(solids) {
    (void)context;
    SCOPED(buffer) town = {0};
    for (int i = 0; i < TOWN_SIDE * TOWN_SIDE; i++) {
        int x = (i % TOWN_SIDE - TOWN_SIDE / 2) * 20, y = (i / TOWN_SIDE - TOWN_SIDE / 2) * 20;
        buffer_print(&town, "new TerrainBuilding() { outline = \"%d %d; %d %d; %d %d; %d %d\"; };\n", x, y, x + 10, y,
                     x + 10, y + 8, x, y + 8);
    }
    TRY(save_floor(why));
    TRY(measure("bare", "new Terrain() { };", why));
    TRY(measure("forest", "new TerrainScatter() { generator = conifer; }; new TerrainScatter() { generator = rock; };",
                why));
    TRY(measure("town", buffer_text(&town), why));
    return measure("floor", "new TerrainModel() { file = \"floor.obj\"; position = \"0 0 1\"; };", why);
}

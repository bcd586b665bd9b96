/* What a fine spacing costs: a world of 100 km with a patch of 1 km at 0.25 m, beside the same world at 1 m. */
#include "bench.h"

#include "base/file.h"
#include "base/memory.h"
#include "simulator/simulation.h"

#include <stdio.h>
#include <time.h>

enum { PATCH_SIDE = 4001, ROUNDS = 5, FLIGHT_MS = 10000, STEP_MS = 10 };
#define FLIGHT_M_PER_S 50.0

#define WORLD                                                                                                          \
    "new LevelInfo() { visibleDistance = 30000; };"                                                                    \
    "new TerrainStamp(Land) { generator = hills; featureSize = 2048; heightRange = 0 200; size = 100000 100000; };"    \
    "new TerrainStamp(Patch) { file = \"patch.r32\"; size = 1000 1000; heightRange = 0 1; blend = replace; falloff = " \
    "20; "                                                                                                             \
    "};"

typedef struct cost {
    double bytes, server_s;
} cost;

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The server has no threads here, so its ticks are all its work. */
static void step(simulation *sim, cost *spent) {
    double started_s = thread_seconds();
    server_tick(sim->host, sim->now_ms);
    spent->server_s += thread_seconds() - started_s;
    server *host = sim->host;
    sim->host = NULL;
    simulation_step(sim);
    sim->host = host;
}

/* Joins a server that has composed nothing, and flies east 5 m over the ground. */
static status visit(const char *path, double x, double y, cost *spent, fault *why) {
    world_file opened = {0};
    status result = world_file_open(&(world_file_desc){.source = {&path, 1}}, &opened, why);
    if (result != STATUS_OK) {
        world_file_close(&opened);
        return result;
    }
    simulation *sim = simulation_create(opened, (server_desc){0}, 1);
    sim->step_ms = STEP_MS;
    terrane_client *client =
        simulation_add_client(sim, link_simulator_add_link(sim->network, (link_conditions){.delay_ms = 10}), NULL, 0);
    terrane_set_streams(client, TERRANE_STREAM_SURFACE | TERRANE_STREAM_FINE);
    terrane_pose eye = {x, y, .z = 100, .heading = 90};
    for (int flown_ms = 0; flown_ms < FLIGHT_MS || terrane_get_info(client)->pages_pending; flown_ms += STEP_MS) {
        if (flown_ms < FLIGHT_MS) eye.x += FLIGHT_M_PER_S * STEP_MS / 1000;
        if (terrane_height(client, 2, eye.x, eye.y, &eye.z) >= TERRANE_GROUND) eye.z += 5;
        terrane_set_viewpoint(client, &eye);
        step(sim, spent);
    }
    spent->bytes = (double)(terrane_get_info(client)->bytes_received + terrane_get_info(client)->bytes_sent);
    simulation_stop(sim);
    return STATUS_OK;
}

static status compare(const char *label, double x, double y, fault *why) {
    double seconds[2][ROUNDS], sizes[2];
    for (int i = 0; i < 2 * ROUNDS; i++) {
        cost spent = {0, 0};
        TRY(visit(i % 2 ? "fine.mis" : "coarse.mis", x, y, &spent, why));
        seconds[i % 2][i / 2] = spent.server_s, sizes[i % 2] = spent.bytes;
    }
    double coarse_s = bench_median(seconds[0], ROUNDS), fine_s = bench_median(seconds[1], ROUNDS);
    printf("  %-20s %5.2f MB at 0.25 m, %5.2f at 1 m: %.3f x   server %4.0f ms, %4.0f: %.3f x\n", label, sizes[1] / MIB,
           sizes[0] / MIB, sizes[1] / sizes[0], 1000 * fine_s, 1000 * coarse_s, fine_s / coarse_s);
    return STATUS_OK;
}

static status make_world(const char *name, const char *objects, fault *why) {
    world_file made = {0};
    status result = bench_make_world(name, objects, &made, why);
    world_file_close(&made);
    return result;
}

BENCHMARK(fine) {
    (void)context;
    SCOPED_MEMORY float *patch = bench_make_hills(PATCH_SIDE);
    bytes saved = {(const uint8_t *)patch, sizeof *patch * PATCH_SIDE * PATCH_SIDE};
    TRY(file_write("patch.r32", saved, FILE_REPLACE_UNSYNCED, why));
    TRY(make_world("coarse", WORLD, why));
    TRY(make_world("fine", "new Terrain() { spacing = 0.25; };" WORLD, why));
    TRY(compare("20 km from the patch", 20000, 5000, why));
    return compare("over the patch", -250, 0, why);
}

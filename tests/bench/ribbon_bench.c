/* What roads' surfaces cost a client: tracing them, following an edit, and asking for the materials at a place. */
#include "resident_ground.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <math.h>
#include <stdio.h>

enum { ACROSS = 100, POINTS = 12, STEP_M = 25, PLOT_M = 400, REACH_M = 300, QUERIES = 100000, PATIENCE_MS = 600000 };

static volatile size_t sink;

static void write_roads(int across, buffer *out) {
    buffer_print(out, "new TerrainMaterial(Grass);");
    for (int road = 0; road < across * across; road++) {
        buffer_print(out, "new TerrainRoad(R%d) { points = \"", road);
        for (int i = 0; i < POINTS; i++) {
            buffer_print(out, "%d %.2f 0;", (road % across - across / 2) * PLOT_M + i * STEP_M,
                         floor((double)road / across - across / 2.0) * PLOT_M + 20 * sin(0.7 * i + road));
        }
        buffer_print(out, "\"; };\n");
    }
}

static double time_ribbons(const terrane_client *client) {
    double start_s = clock_cpu_seconds();
    sink = (size_t)terrane_ribbon_revision(client);
    return clock_cpu_seconds() - start_s;
}

static double time_queries(const terrane_client *client) {
    uint32_t seed = 1;
    double start_s = clock_cpu_seconds();
    for (int i = 0; i < QUERIES; i++) {
        terrane_share shares[TERRANE_MAX_SHARES];
        double x = REACH_M * (2 * resident_ground_random(&seed) - 1);
        sink = terrane_materials_at(client, x, REACH_M * (2 * resident_ground_random(&seed) - 1), shares);
    }
    return (clock_cpu_seconds() - start_s) / QUERIES;
}

static status measure(int across, double *query_s, fault *why) {
    SCOPED(buffer) objects = {0};
    world_file file = {0};
    write_roads(across, &objects);
    status result = bench_make_world(across ? "roads" : "bare", buffer_text(&objects), &file, why);
    if (result != STATUS_OK) world_file_close(&file);
    TRY(result);
    simulation *sim = simulation_create(file, (server_desc){0}, 1);
    terrane_client *client =
        simulation_add_client(sim, link_simulator_add_link(sim->network, (link_conditions){.delay_ms = 1}), NULL, 0);
    while (client->state != TERRANE_READY && sim->now_ms < PATIENCE_MS) simulation_step(sim);
    terrane_hold *hold = terrane_hold_surface(client, 0, -REACH_M, -REACH_M, REACH_M, REACH_M, NULL);
    while (!terrane_hold_is_ready(client, hold) && sim->now_ms < PATIENCE_MS) simulation_step(sim);
    double first_s = time_ribbons(client);
    *query_s = time_queries(client);
    if (across) {
        uint64_t before = terrane_get_info(client)->object_revision;
        terrane_set_fields(client, terrane_find_object(client, "R0"), &(terrane_field){"width", "7", NULL}, 1, NULL);
        while (terrane_get_info(client)->object_revision == before && sim->now_ms < PATIENCE_MS) simulation_step(sim);
        double again_s = time_ribbons(client);
        printf("  %d roads of %d points: traced in %.1f ms; after an edit of one, %.1f ms (%.3f x)\n", across * across,
               POINTS, 1e3 * first_s, 1e3 * again_s, again_s / first_s);
    }
    bool is_late = sim->now_ms >= PATIENCE_MS;
    terrane_release(client, hold);
    simulation_stop(sim);
    return is_late ? FAIL(why, STATUS_NETWORK, "the simulated server never answered") : STATUS_OK;
}

BENCHMARK(ribbons) {
    (void)context;
    double bare_s, among_s;
    TRY(measure(0, &bare_s, why));
    TRY(measure(ACROSS, &among_s, why));
    printf("  the materials at a place: %.0f ns among them, %.0f ns without roads (%.2f x)\n", 1e9 * among_s,
           1e9 * bare_s, among_s / bare_s);
    return STATUS_OK;
}

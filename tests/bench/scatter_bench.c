/* What scattered things cost a client: a frame's time in a dense forest, the bytes of a join, and memory. */
#include "bench.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "simulator/simulation.h"

#include <math.h>
#include <stdio.h>

#define LAND                                                                                                           \
    "new TerrainMaterial(Grass); new TerrainMaterial(Rock) { slopeRange = 35 90; };"                                   \
    "new TerrainStamp() { generator = hills; featureSize = 2048; heightRange = 0 200; size = 100000 100000; };"
#define FOREST "new TerrainScatter(Wood) { generator = conifer; density = 450; material = Grass; };"
#define UNDERGROWTH                                                                                                    \
    "new TerrainScatter() { generator = grass; material = Grass; }; new TerrainScatter() { generator = bush; };"
#define CAVE "new TerrainStamp() { generator = flat; size = 9 9; hole = 1; };"

#define BUDGET_MS 1.5
enum { FRAME_MS = 16, FRAMES = 600, PATIENCE_MS = 600000, WOODS_ACROSS = 70, WOOD_M = 300, WOOD_POINTS = 40 };

typedef struct stroll {
    simulation *sim;
    terrane_client *client;
    terrane_placer *placer;
    size_t trees, instances;
} stroll;

static void count_cell(void *context, const terrane_cell *before, const terrane_cell *after) {
    stroll *self = context;
    size_t gained = (after ? after->instance_count : 0) - (before ? before->instance_count : 0);
    self->instances += gained;
    self->trees += (after && after->level == 2) || (before && before->level == 2) ? gained : 0;
}

static status join(const char *name, const char *objects, stroll *out, fault *why) {
    world_file file = {0};
    status result = bench_make_world(name, objects, &file, why);
    if (result != STATUS_OK) world_file_close(&file);
    TRY(result);
    simulation *sim = simulation_create(file, (server_desc){0}, 1);
    sim->step_ms = FRAME_MS / 2;
    terrane_client *client =
        simulation_add_client(sim, link_simulator_add_link(sim->network, (link_conditions){.delay_ms = 5}), NULL, 0);
    *out = (stroll){sim, .client = client};
    terrane_set_streams(client, TERRANE_STREAM_SURFACE | TERRANE_STREAM_WATER | TERRANE_STREAM_SCATTER);
    terrane_set_viewpoint(client, &(terrane_pose){.z = 100});
    while ((client->state != TERRANE_READY || terrane_get_view(client)->pages_pending) && sim->now_ms < PATIENCE_MS)
        simulation_step(sim);
    if (sim->now_ms < PATIENCE_MS) return STATUS_OK;
    simulation_stop(sim);
    return FAIL(why, STATUS_NETWORK, "the simulated server never answered");
}

/* In milliseconds of the processor. */
static double run_frame(stroll *self, terrane_pose eye, size_t *left) {
    terrane_set_viewpoint(self->client, &eye);
    simulation_run(self->sim, FRAME_MS);
    double start_s = clock_cpu_seconds();
    terrane_placer_follow(self->placer, &eye, NULL);
    *left = terrane_placer_update(self->placer, BUDGET_MS);
    return 1e3 * (clock_cpu_seconds() - start_s);
}

static void travel(stroll *self, const char *verb, double m_per_s, terrane_pose *eye) {
    double taken_ms[FRAMES], sum_ms = 0;
    size_t left, behind = 0, most = 0;
    for (int i = 0; i < FRAMES; i++) {
        eye->x += m_per_s * FRAME_MS / 1000;
        sum_ms += taken_ms[i] = run_frame(self, *eye, &left);
        behind = MAX(behind, left), most = MAX(most, self->instances);
    }
    bench_median(taken_ms, FRAMES);
    printf("    %s at %g m/s: mean %.2f ms, 99 %% within %.2f, worst %.2f ms; at most %zu cells behind, and %.1f MB of "
           "instances\n",
           verb, m_per_s, sum_ms / FRAMES, taken_ms[FRAMES * 99 / 100], taken_ms[FRAMES - 1], behind,
           (double)(most * sizeof(terrane_instance)) / 1e6);
}

static status measure_frames(const char *name, const char *objects, fault *why) {
    stroll self;
    TRY(join(name, objects, &self, why));
    self.placer = terrane_placer_create(
        self.client, &(terrane_placer_desc){sizeof(terrane_placer_desc), count_cell, .context = &self}, NULL);
    terrane_pose eye = {.z = 100};
    double worst_ms = 0;
    int frames = 0;
    for (size_t left = 1; left; frames++) worst_ms = fmax(worst_ms, run_frame(&self, eye, &left));
    printf("  %s: %zu trees and %zu others, placed in %d frames, the worst %.2f ms\n", name, self.trees,
           self.instances - self.trees, frames, worst_ms);
    travel(&self, "walking", 5, &eye);
    travel(&self, "flying", 100, &eye);
    terrane_placer_destroy(self.placer);
    simulation_stop(self.sim);
    return STATUS_OK;
}

static status measure_bytes(const char *name, const char *objects, double *bytes_received, fault *why) {
    stroll self;
    TRY(join(name, objects, &self, why));
    *bytes_received = (double)terrane_get_info(self.client)->bytes_received;
    simulation_stop(self.sim);
    return STATUS_OK;
}

static void write_woods(buffer *out) {
    buffer_print(out, LAND);
    for (int wood = 0; wood < WOODS_ACROSS * WOODS_ACROSS; wood++) {
        int column = wood % WOODS_ACROSS - WOODS_ACROSS / 2, row = wood / WOODS_ACROSS - WOODS_ACROSS / 2;
        buffer_print(out, "new TerrainScatter(W%d) { generator = conifer; density = 600; outline = \"", wood);
        for (int i = 0; i < WOOD_POINTS; i++) {
            double angle = 2 * PI * i / WOOD_POINTS, radius = WOOD_M * (0.5 + 0.05 * sin(5 * angle + wood));
            buffer_print(out, "%.1f %.1f;", column * WOOD_M + radius * cos(angle), row * WOOD_M + radius * sin(angle));
        }
        buffer_print(out, "\"; };\n");
    }
}

BENCHMARK(scatter) {
    (void)context;
    double bare, wooded, holed;
    TRY(measure_bytes("bare", LAND, &bare, why));
    TRY(measure_bytes("wooded", LAND FOREST, &wooded, why));
    TRY(measure_bytes("holed", LAND FOREST CAVE, &holed, why));
    printf("  a cold join: %.0f bytes; 10,000 km2 of forest adds %.3f %%, and %.3f %% with scatter pages\n", bare,
           100 * (wooded / bare - 1), 100 * (holed / bare - 1));
    TRY(measure_frames("forest", LAND FOREST, why));
    TRY(measure_frames("undergrowth", LAND FOREST UNDERGROWTH CAVE, why));
    SCOPED(buffer) woods = {0};
    write_woods(&woods);
    return measure_frames("4900-woods", buffer_text(&woods), why);
}

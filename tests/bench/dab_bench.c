/* What a dab costs the server, with one watcher: everything from the request to the last delta, and saving. */
#include "bench.h"

#include "base/clock.h"
#include "simulator/simulation.h"
#include "terrain/any_page.h"

#include <math.h>
#include <stdio.h>

enum { ROUNDS = 20, DABS_A_ROUND = 100, OLD_AGE_DABS = 100000, STEP_MS = 10, DABS_A_SECOND = 20, PLAYGROUND_M = 200 };

typedef struct studio {
    simulation *sim;
    terrane_client *sculptor;
    int dab_count;
} studio;

/* Along a stroke that wanders over the playground, about 4 m apart. */
static void send_dab(studio *self) {
    double count = self->dab_count++;
    terrane_dab dab = {sizeof dab, PLAYGROUND_M * sin(count * 0.0231), PLAYGROUND_M * sin(count * 0.0173), 32,
                       .metres = self->dab_count / 37 % 2 ? 0.5 : -0.5};
    terrane_forget(self->sculptor, terrane_brush(self->sculptor, &dab, NULL));
}

/* Returns the server's share of the processor time. */
static double step(simulation *sim) {
    double start = clock_cpu_seconds();
    server_tick(sim->host, sim->now_ms + sim->step_ms);
    double spent = clock_cpu_seconds() - start;
    server *host = sim->host;
    sim->host = NULL;
    simulation_step(sim);
    sim->host = host;
    return spent;
}

static double time_two_pages(world *source) {
    static height_page page;
    composer *tool = composer_create(kernels_fastest());
    grid_codec *codec = grid_codec_create();
    buffer packed = {0};
    double start = clock_cpu_seconds();
    for (int i = 0; i < 16; i++) {
        bench_compose(source, tool, (page_key){PAGE_HEIGHT, 0, i % 4 - 2, i / 4 - 2}, &page);
        any_page_encode(PAGE_HEIGHT, codec, &page, &packed);
    }
    double spent = clock_cpu_seconds() - start;
    buffer_free(&packed);
    grid_codec_destroy(codec);
    composer_destroy(tool);
    return spent / 8;
}

/* Means, so that checkpoints count. */
static double measure(studio *self, const char *when) {
    double dabs_s = 0, pages_s = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < DABS_A_ROUND; i++) {
            send_dab(self);
            for (int ms = 0; ms < 1000 / DABS_A_SECOND; ms += STEP_MS) dabs_s += step(self->sim) / DABS_A_ROUND;
        }
        pages_s += time_two_pages(self->sim->file.content);
    }
    printf("%-22s %.3f ms a dab, %.3f ms for two pages: %.2fx\n", when, dabs_s * 1000 / ROUNDS, pages_s * 1000 / ROUNDS,
           dabs_s / pages_s);
    return dabs_s / pages_s;
}

BENCHMARK(dab) {
    (void)context;
    world_file land = {0};
    status made = bench_make_world("dab", "new TerrainStamp() { generator = hills; size = 90000 90000; };", &land, why);
    if (made != STATUS_OK) return world_file_close(&land), made;
    simulation *sim = simulation_create(land, (server_desc){0}, 1);
    sim->step_ms = STEP_MS;
    for (int i = 0; i < 2; i++)
        simulation_add_client(sim, link_simulator_add_link(sim->network, (link_conditions){.delay_ms = 5}), NULL, 0);
    simulation_run(sim, 1000);
    terrane_set_viewpoint(sim->clients[1], &(terrane_pose){.z = 100});
    simulation_run(sim, 10000);

    studio self = {sim, sim->clients[0], 0};
    double young = measure(&self, "at first");
    for (int i = 0; i < OLD_AGE_DABS; i++) {
        send_dab(&self);
        if (i % 10 == 0) simulation_step(sim);
    }
    simulation_run(sim, 10000);
    uint64_t edits = sim->file.content->now.last_edit;
    printf("old against young      %.2fx\n", measure(&self, "after 100,000 dabs") / young);
    simulation_stop(sim);
    return edits == ROUNDS * DABS_A_ROUND + OLD_AGE_DABS ? STATUS_OK : FAIL(why, STATUS_LIMIT, "dabs were refused");
}

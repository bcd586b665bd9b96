#include "resident_ground.h"

#include "base/numbers.h"

#include <math.h>
#include <stdio.h>

enum { PATIENCE_MS = 600000 };

bool resident_ground_is_at_hand(const bench_context *context) {
    if (!context->data_folder) printf("  skipped: it needs the lidar files; see --data\n");
    return context->data_folder != NULL;
}

status resident_ground_open(const bench_context *context, int model, double reach_m, resident_ground *out, fault *why) {
    static const char *const models[LIDAR_COUNT][2] = {{"Carrizo", "carrizo_fault_2m"},
                                                       {"NRW", "nrw_flat_1m"},
                                                       {"Oso", "oso_landslide_1.83m"},
                                                       {"Slovenia", "slovenia_TM1_564_146_1m"}};
    buffer objects = {0};
    buffer_print(&objects, "new TerrainStamp() { file = \"%s/dem/lidar/%s.tif\"; };", context->data_folder,
                 models[model][1]);
    world_file file = {0};
    status result = bench_make_world(models[model][0], buffer_text(&objects), &file, why);
    buffer_free(&objects);
    if (result != STATUS_OK) world_file_close(&file);
    TRY(result);

    simulation *sim = simulation_create(file, (server_desc){0}, 1);
    simulated_link *way = link_simulator_add_link(sim->network, (link_conditions){.delay_ms = 1});
    *out = (resident_ground){models[model][0], sim, simulation_add_client(sim, way, NULL, 0), NULL};
    while (out->client->state != TERRANE_READY && sim->now_ms < PATIENCE_MS) simulation_step(sim);
    out->hold = terrane_hold_area(out->client, 0, -reach_m, -reach_m, reach_m, reach_m, NULL);
    while (!terrane_hold_is_ready(out->client, out->hold) && sim->now_ms < PATIENCE_MS) simulation_step(sim);
    if (sim->now_ms < PATIENCE_MS) return STATUS_OK;
    resident_ground_close(out);
    return FAIL(why, STATUS_NETWORK, "the pages of %s never came", models[model][0]);
}

void resident_ground_close(resident_ground *self) {
    terrane_release(self->client, self->hold);
    simulation_stop(self->sim);
}

double resident_ground_height(const resident_ground *self, double x, double y) {
    double height = NAN;
    terrane_height(self->client, 0, x, y, &height);
    return height;
}

double resident_ground_random(uint32_t *state) {
    return scramble(++*state) / 4294967296.0;
}

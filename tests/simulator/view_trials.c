#include "simulator/view_trials.h"

#include "base/numbers.h"

#include <math.h>
#include <time.h>

enum { PATIENCE_MS = 120000, HORIZON_PROBES = 4, FRAME_MS = 20, FLYING_HEIGHT_M = 40 };

/* At the finest level that is here. -1 if none is. */
static int find_ground(const terrane_client *client, double x, double y, double *height) {
    for (int level = 0; level < TERRANE_LEVELS; level++) {
        if (terrane_height(client, level, x, y, height) >= TERRANE_GROUND) return level;
    }
    return -1;
}

static bool has_horizon(const terrane_client *client, double visible_m) {
    const terrane_pose *eye = &terrane_get_info(client)->spawn;
    double apart_m = visible_m / HORIZON_PROBES, height;
    for (int row = -HORIZON_PROBES; row <= HORIZON_PROBES; row++) {
        for (int column = -HORIZON_PROBES; column <= HORIZON_PROBES; column++) {
            if (find_ground(client, eye->x + column * apart_m, eye->y + row * apart_m, &height) < 0) return false;
        }
    }
    return true;
}

static bool has_heights(const terrane_client *client) {
    size_t cursor = 0;
    for (const page_entry *entry; (entry = map_next(&client->pages.entries, &cursor));) {
        if (entry->key.kind == PAGE_HEIGHT && !entry->samples) return false;
    }
    return true;
}

void join_trial_add_props(simulation *sim, int count) {
    mission *objects = sim->file.content->now.objects;
    sim->file.content->checkpoint.tree_serial = 0; /* so that they are saved */
    for (uint32_t i = 1; i <= (uint32_t)count; i++) {
        object *prop = mission_add(objects, list_first(&objects->top.children), 0, "TSStatic", "");
        uint32_t mixed = i * 2654435761u;
        object_set_numbers(prop, "position", (double[]){mixed % 400000 / 10.0, mixed / 4001 % 400000 / 10.0, i % 977},
                           3);
    }
}

static void note_time(double *when_ms, bool is_reached, uint64_t now_ms) {
    if (is_reached && *when_ms == 0) *when_ms = (double)now_ms;
}

bool join_trial_run(simulation *sim, const join_trial_desc *desc, join_trial *out) {
    double visible_m = object_number(mission_find(sim->file.content->now.objects, "Level"), "visibleDistance");
    simulated_link *way = link_simulator_add_link(sim->network, desc->link);
    terrane_client *client = simulation_add_client(sim, way, desc->client, 0);
    terrane_set_streams(client, TERRANE_STREAM_SURFACE | TERRANE_STREAM_TEXTURES);
    *out = (join_trial){.client = client};
    for (uint64_t started_ms = sim->now_ms; out->view_ms == 0;) {
        if (sim->now_ms - started_ms > PATIENCE_MS || client->state == TERRANE_CLOSED) return false;
        clock_t before = clock();
        simulation_step(sim);
        uint64_t worked_ms = (uint64_t)((clock() - before) * 1000 / CLOCKS_PER_SEC);
        if (desc->charges_work) sim->now_ms += worked_ms;
        uint64_t taken_ms = sim->now_ms - started_ms;
        note_time(&out->objects_ms, client->state == TERRANE_READY, taken_ms);
        if (client->state < (desc->waits_for_objects ? TERRANE_READY : TERRANE_LOADING)) continue;
        if (!client->views.own.active) terrane_set_viewpoint(client, &terrane_get_info(client)->spawn);
        note_time(&out->horizon_ms, out->horizon_ms == 0 && has_horizon(client, visible_m), taken_ms);
        note_time(&out->heights_ms, has_heights(client), taken_ms);
        note_time(&out->pages_ms, !terrane_get_view(client)->pages_pending, taken_ms);
        note_time(&out->view_ms, client->state == TERRANE_READY && !terrane_get_view(client)->pages_pending, taken_ms);
    }
    out->wire_bytes = way->to_clients.bytes + way->to_server.bytes;
    return true;
}

flight_trial flight_trial_run(simulation *sim, terrane_client *client, const flight_trial_desc *desc) {
    const link_counters *down = &simulation_link_of(sim, client)->to_clients;
    uint64_t before_bytes = down->bytes;
    double stride_m = desc->metres_per_s * FRAME_MS / 1000, frames = floor(desc->seconds * 1000 / FRAME_MS), ground;
    terrane_pose eye = client->views.own.eye;
    eye.heading = desc->heading;
    flight_trial found = {0};
    for (int shown = 0; shown < frames; shown++) {
        eye.x += stride_m * sin(desc->heading * RADIANS_PER_DEGREE);
        eye.y += stride_m * cos(desc->heading * RADIANS_PER_DEGREE);
        int level = find_ground(client, eye.x, eye.y, &ground);
        if (level >= 0) eye.z = ground + FLYING_HEIGHT_M;
        if (desc->hides_its_course) client->views.own.motion = (view_motion){0};
        terrane_set_viewpoint(client, &eye);
        found.detailed_share += (level == 0) / frames;
        found.complete_share += !terrane_get_view(client)->pages_pending / frames;
        found.peak_memory_bytes = MAX(found.peak_memory_bytes, terrane_get_info(client)->memory_bytes);
        simulation_run(sim, FRAME_MS);
    }
    found.mbit_per_s = (double)(down->bytes - before_bytes) * 8e-6 / desc->seconds;
    return found;
}

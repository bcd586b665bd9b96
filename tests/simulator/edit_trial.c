#include "simulator/edit_trial.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "simulator/percentile.h"

#include <math.h>

enum { DAB_AT_M = 64, DAB_RADIUS_M = 20, DAB_EVERY_MS = 100, WARM_UP_MS = 2000, PATIENCE_MS = 20000 };

/* The download goes round a few strips of pages, which the server then has packed already. */
enum { STRIPS = 48, STRIP_PAGES = 8, HELD_STRIPS = 24 };

typedef struct treadmill {
    terrane_client *client;
    terrane_hold *holds[HELD_STRIPS];
    size_t turns;
} treadmill;

static void keep_downloading(treadmill *self) {
    for (terrane_hold **oldest;
         !*(oldest = &self->holds[self->turns % HELD_STRIPS]) || terrane_hold_is_ready(self->client, *oldest);
         self->turns++) {
        if (*oldest) terrane_release(self->client, *oldest);
        double y = (double)(1 + self->turns % STRIPS) * PAGE_SIDE + 10;
        *oldest = terrane_hold_area(self->client, 0, 10, y, STRIP_PAGES * PAGE_SIDE - 10, y, NULL);
    }
}

static int32_t dabbed_height_mm(terrane_client *client) {
    return terrane_find_page(client, 0, 0, 0)->heights_mm[DAB_AT_M * PAGE_SIDE + DAB_AT_M];
}

/* Each dab raises the middle by a metre, so its height tells how many have come. Returns that count. */
static size_t time_edits(simulation *sim, terrane_client *editor, treadmill *viewer, size_t count, double *taken_ms) {
    uint64_t started_ms = sim->now_ms;
    int32_t before_mm = dabbed_height_mm(viewer->client);
    size_t sent = 0, seen = 0;
    while (seen < count && sim->now_ms < started_ms + count * DAB_EVERY_MS + PATIENCE_MS) {
        if (sent < count && sim->now_ms >= started_ms + sent * DAB_EVERY_MS) {
            terrane_dab dab = {sizeof dab, DAB_AT_M, DAB_AT_M, DAB_RADIUS_M, .metres = 1};
            terrane_forget(editor, terrane_brush(editor, &dab, NULL));
            sent++;
        }
        keep_downloading(viewer);
        simulation_step(sim);
        for (; (long)seen < lround((dabbed_height_mm(viewer->client) - before_mm) / 1000.0); seen++) {
            taken_ms[seen] = (double)(sim->now_ms - started_ms - seen * DAB_EVERY_MS);
        }
    }
    return seen;
}

bool edit_trial_run(simulation *sim, link_conditions link, size_t edit_count, edit_trial *out) {
    terrane_client *editor = simulation_add_client(sim, link_simulator_add_link(sim->network, link), NULL, 0);
    /* A cache this small forgets each strip as soon as it is let go. */
    treadmill viewer = {.client = simulation_add_client(sim, link_simulator_add_link(sim->network, link), NULL, 1)};
    simulation_run(sim, WARM_UP_MS);
    terrane_hold *watched = terrane_hold_area(viewer.client, 0, DAB_AT_M, DAB_AT_M, DAB_AT_M, DAB_AT_M, NULL);
    if (!watched) return false;
    for (uint64_t end_ms = sim->now_ms + WARM_UP_MS; sim->now_ms < end_ms; simulation_step(sim)) {
        keep_downloading(&viewer);
    }
    uint64_t started_ms = sim->now_ms, before_bytes = terrane_get_info(viewer.client)->bytes_received;
    double *taken_ms = memory_alloc(edit_count, sizeof *taken_ms);
    bool is_complete = terrane_hold_is_ready(viewer.client, watched) &&
                       time_edits(sim, editor, &viewer, edit_count, taken_ms) == edit_count;
    double download_bytes = (double)(terrane_get_info(viewer.client)->bytes_received - before_bytes);
    *out = (edit_trial){percentile(taken_ms, edit_count, 50), percentile(taken_ms, edit_count, 95),
                        0.008 * download_bytes / (double)MAX(1, sim->now_ms - started_ms)};
    free(taken_ms);
    for (size_t i = 0; i < HELD_STRIPS; i++) terrane_release(viewer.client, viewer.holds[i]);
    terrane_release(viewer.client, watched);
    return is_complete;
}

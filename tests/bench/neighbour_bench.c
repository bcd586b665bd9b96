/* What one person notices of another who asks a real server for as much as a client can. */
#include "bench.h"
#include "own_server.h"

#include "base/clock.h"
#include "base/memory.h"
#include "simulator/percentile.h"

#include <stdio.h>
#include <terrane.h>

enum { SAMPLES = 200, PAUSE_MS = 20, OPEN_REQUESTS = 4000 };

typedef struct nuisance {
    const char *name;
    double radius_m; /* 0 for no dab */
    terrane_tool tool;
    bool asks_for_history, hops;
} nuisance;

typedef struct neighbour {
    terrane_client *client;
    const nuisance *habit;
    terrane_request open[OPEN_REQUESTS]; /* a ring */
    size_t sent, answered;
} neighbour;

static terrane_request dab(terrane_client *client, terrane_tool tool, double x, double radius_m) {
    return terrane_brush(
        client,
        &(terrane_dab){sizeof(terrane_dab), x, 0, radius_m, 0.1, .tool = tool, .weakness = 0.9, .color = {1, 0, 0}},
        NULL);
}

static void pester(neighbour *self) {
    const nuisance *habit = self->habit;
    terrane_poll(self->client);
    while (self->answered < self->sent && terrane_take_result(self->client, self->open[self->answered % OPEN_REQUESTS]))
        self->answered++;
    for (; (habit->radius_m > 0 || habit->asks_for_history) && self->sent - self->answered < OPEN_REQUESTS;
         self->sent++) {
        self->open[self->sent % OPEN_REQUESTS] = habit->asks_for_history
                                                     ? terrane_history(self->client, 0, 1000, NULL)
                                                     : dab(self->client, habit->tool, 1500, habit->radius_m);
    }
    if (habit->hops)
        terrane_set_viewpoint(self->client, &(terrane_pose){.x = (double)(clock_ms() / 20 % 500) * 1000, .z = 50});
}

static status connect_as(const own_server *host, const char *identity, terrane_client **out, fault *why) {
    terrane_error error;
    *out = terrane_connect(
        &(terrane_connect_desc){sizeof(terrane_connect_desc), host->address.text, identity, .no_disk_cache = true},
        &error);
    if (!*out) return FAIL(why, STATUS_NETWORK, "%s", error.text);
    while (terrane_poll(*out) < TERRANE_READY) terrane_idle(*out, 10);
    return *terrane_close_reason(*out) ? FAIL(why, STATUS_NETWORK, "%s", terrane_close_reason(*out)) : STATUS_OK;
}

/* From sending a dab until it is confirmed, and the page under it has it. */
static status time_a_dab(terrane_client *client, neighbour *other, double *out_ms, fault *why) {
    for (uint64_t until_ms = clock_ms() + PAUSE_MS; clock_ms() < until_ms; clock_sleep_ms(2)) {
        if (other) pester(other);
    }
    double started = clock_seconds();
    for (int step = 0; step < 2; step++) {
        terrane_request request = step ? terrane_sync(client, NULL) : dab(client, TERRANE_RAISE, -1500, 20);
        const terrane_result *result;
        while (!(result = terrane_take_result(client, request))) terrane_idle(client, 2), terrane_poll(client);
        if (!result->ok) return FAIL(why, STATUS_NETWORK, "%s", result->error.text);
    }
    *out_ms = (clock_seconds() - started) * 1000;
    return STATUS_OK;
}

static status measure(const own_server *host, terrane_client *client, const nuisance *habit, double *alone_ms,
                      fault *why) {
    neighbour *other = memory_alloc(1, sizeof *other);
    other->habit = habit;
    double times_ms[SAMPLES], started = clock_seconds();
    status result = connect_as(host, "neighbour", &other->client, why);
    for (size_t i = 0; i < SAMPLES && result == STATUS_OK; i++) result = time_a_dab(client, other, &times_ms[i], why);
    if (result == STATUS_OK) {
        double median_ms = percentile(times_ms, SAMPLES, 50);
        if (*alone_ms == 0) *alone_ms = median_ms;
        printf("  %-28s p50 %5.1f ms (%4.1f x), p99 %5.1f ms; %.0f of its requests a second\n", habit->name, median_ms,
               median_ms / *alone_ms, percentile(times_ms, SAMPLES, 99),
               (double)other->answered / (clock_seconds() - started));
    }
    terrane_disconnect(other->client);
    free(other);
    return result;
}

BENCHMARK(neighbour) {
    (void)context;
    static const nuisance habits[] = {{.name = "is idle"},
                                      {"floods with 2 m dabs", 2, .tool = TERRANE_RAISE},
                                      {"floods with `history 1000`", .asks_for_history = true},
                                      {"hops 1 km every 20 ms", .hops = true},
                                      {"floods with 512 m erosion", 512, .tool = TERRANE_ERODE},
                                      {"floods with 512 m tints", 512, .tool = TERRANE_TINT}};
    own_server host = {0};
    terrane_client *client = NULL;
    double alone_ms = 0;
    status result = own_server_start(&host, why);
    if (result == STATUS_OK) result = connect_as(&host, "bystander", &client, why);
    if (result == STATUS_OK) terrane_hold_area(client, 0, -1500, 0, -1500, 0, NULL);
    for (size_t i = 0; i < SAMPLES && result == STATUS_OK; i++) /* a new server would flatter the later ratios */
        result = time_a_dab(client, NULL, &(double){0}, why);
    for (size_t i = 0; i < COUNT_OF(habits) && result == STATUS_OK; i++)
        result = measure(&host, client, &habits[i], &alone_ms, why);
    terrane_disconnect(client);
    own_server_stop(&host);
    return result;
}

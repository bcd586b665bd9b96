/* The real terrane-ctl exporting from a real server: how much of a slow link it uses, and what it costs. */
#include "bench.h"
#include "child.h"
#include "link_relay.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

#define FAR_LINK ((link_conditions){.delay_ms = 80, .mbit_per_s = 20, .loss = 0.01})
enum { RASTER_SIDE = 2049 };

static const char *only;
BENCHMARK_OPTIONS({"--export", "WORD", "run only the rows of `export` whose command has this in it", .value = &only})

typedef struct trial {
    const char *command;
    bool is_far;
    const char *source; /* NULL for the demo */
} trial;

typedef struct cost {
    double seconds, client_s, server_s, bytes;
} cost;

static status read_received(child client, double *bytes_so_far, fault *why) {
    child_answer answer;
    TRY(child_ask(client, "stats", &answer, why));
    const char *received = strstr(answer.text, "\"bytes_received\":");
    *bytes_so_far = received ? strtod(strchr(received, ':') + 1, NULL) : 0;
    return STATUS_OK;
}

static status time_command(child server, child client, const char *command, cost *out, fault *why) {
    cost before = {0};
    TRY(read_received(client, &before.bytes, why));
    before = (cost){clock_seconds(), child_processor_seconds(client), child_processor_seconds(server), before.bytes};
    TRY(child_ask(client, command, NULL, why));
    *out = (cost){clock_seconds() - before.seconds, child_processor_seconds(client) - before.client_s,
                  child_processor_seconds(server) - before.server_s, 0};
    TRY(read_received(client, &out->bytes, why));
    out->bytes -= before.bytes;
    return STATUS_OK;
}

static status run_client(const char *folder, child server, uint16_t port, const char *command, cost *out, fault *why) {
    child client = child_start_client(folder, port, "exporter");
    status result = time_command(server, client, command, out, why);
    child_stop(client);
    return result;
}

/* Each has a new server and world. Where the link is measured, another client has had the pages composed first. */
static status run_trial(const char *folder, const trial *self, cost *out, fault *why) {
    child server;
    uint16_t port;
    TRY(child_start_server(folder, self->source, &server, &port, why));
    link_relay *relay = self->is_far ? link_relay_start(port, FAR_LINK) : NULL;
    status result = relay || !self->is_far ? STATUS_OK : FAIL(why, STATUS_IO, "cannot open a socket");
    if (result == STATUS_OK) result = run_client(folder, server, port, self->command, out, why);
    if (result == STATUS_OK && relay)
        result = run_client(folder, server, link_relay_port(relay), self->command, out, why);
    link_relay_stop(relay);
    child_stop(server);
    return result;
}

static void print_cost(const char *label, const trial *self, cost spent) {
    printf("    %-10s %7.2f s   client %7.2f s   server %6.2f s   %6.2f MB", label, spent.seconds, spent.client_s,
           spent.server_s, spent.bytes / 1e6);
    if (self->is_far) printf("   %3.0f %% of the link", 100 * 8e-6 * spent.bytes / spent.seconds / FAR_LINK.mbit_per_s);
    printf("\n");
}

static status write_sources(fault *why) {
    float *hills = bench_make_hills(RASTER_SIDE);
    status result = file_write("hills.r32", (bytes){(const uint8_t *)hills, sizeof *hills * RASTER_SIDE * RASTER_SIDE},
                               FILE_REPLACE, why);
    free(hills);
    TRY(result);
    return bench_write_mission("raster", "new TerrainStamp(Hills) { file = \"hills.r32\"; };", why);
}

BENCHMARK(export) {
    static const trial trials[] = {
        {"export heights a.tif -2048 -2048 2048 2048", true, NULL},
        {"export heights a.png -2048 -2048 2048 2048", true, NULL},
        {"export map a.png -8192 -8192 8192 8192 step=4", true, NULL},
        {"export splat far.png -2048 -2048 2048 2048", true, NULL},
        {"export mesh a.glb -2048 -2048 2048 2048 0.5", true, NULL},
        {"export mission a.mis", true, "raster.mis"},
        {"ray -35000 -35000 9000 1 1 0 100000", true, NULL},
        {"export splat near.png -2048 -2048 2048 2048", false, NULL},
        {"export heights sparse.r32 -8000 -8000 8000 8000 step=160", false, NULL},
    };
    TRY(write_sources(why));
    if (!context->baseline_folder) printf("  for a baseline, give --baseline FOLDER\n");
    for (const trial *each = trials; each < trials + COUNT_OF(trials); each++) {
        if (only && !text_contains(each->command, only)) continue;
        cost own, base;
        printf("  %s, %s\n", each->command, each->is_far ? "over 20 Mbit/s with 160 ms and 1 % loss" : "on loopback");
        TRY(run_trial(NULL, each, &own, why));
        print_cost("this build", each, own);
        fflush(stdout);
        if (!context->baseline_folder) continue;
        TRY(run_trial(context->baseline_folder, each, &base, why));
        print_cost("baseline", each, base);
        printf("    %.1f times as fast; %.1f times by processor time\n", base.seconds / own.seconds,
               (base.client_s + base.server_s) / (own.client_s + own.server_s));
    }
    return STATUS_OK;
}

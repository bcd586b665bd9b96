/* What a large undo or rollback costs a bystander who keeps editing, and the server's memory. */
#include "bench.h"
#include "child.h"

#include "base/clock.h"
#include "base/memory.h"
#include "simulator/percentile.h"

enum { DAB_INTERVAL_MS = 20 };

typedef struct trial {
    int tints; /* of radius 512, side by side, as one stroke */
    const char *command;
} trial;

static status make_stroke(child painter, int tints, fault *why) {
    TRY(child_ask(painter, "stroke begin", NULL, why));
    for (int i = 0; i < tints; i++) {
        char command[100];
        snprintf(command, sizeof command, "tint %d %d 512 0.8 0.3 0.1", 1100 * (i % 8), 1100 * (i / 8));
        TRY(child_ask(painter, command, NULL, why));
    }
    return child_ask(painter, "stroke end", NULL, why);
}

static status time_takeback(const char *label, child server, child asker, child bystander, const char *command,
                            fault *why) {
    struct {
        double *items;
        size_t count, capacity;
    } waits_ms = {0};
    child_take_peak_bytes(server);
    double before_bytes = child_take_peak_bytes(server), began_s = clock_seconds();
    child_tell(asker, command);
    status dabbed = STATUS_OK;
    do {
        double sent_s = clock_seconds();
        dabbed = child_ask(bystander, "raise -5000 -5000 20 0.01", NULL, why);
        ARRAY_PUSH(&waits_ms, 1000 * (clock_seconds() - sent_s));
        clock_sleep_ms(DAB_INTERVAL_MS);
    } while (dabbed == STATUS_OK && !child_has_answer(asker));
    status result = child_hear(asker, NULL, why);
    printf("    %-10s %5.1f s, %4.0f MB more than the %.0f before; the bystander's %zu dabs: p99 %.0f ms, worst %.0f "
           "ms%s\n",
           label, clock_seconds() - began_s, (child_take_peak_bytes(server) - before_bytes) / 1e6, before_bytes / 1e6,
           waits_ms.count, percentile(waits_ms.items, waits_ms.count, 99),
           percentile(waits_ms.items, waits_ms.count, 100), dabbed == STATUS_OK ? "" : ", and the last failed");
    free(waits_ms.items);
    return result != STATUS_OK ? result : dabbed;
}

static status run_trial(const char *label, const char *folder, const trial *self, fault *why) {
    child server;
    uint16_t port;
    TRY(child_start_server(folder, "flat.mis", &server, &port, why));
    child painter = child_start_client(folder, port, NULL);
    status result = make_stroke(painter, self->tints, why);
    child bystander = child_start_client(folder, port, "bystander");
    if (result == STATUS_OK) result = child_ask(bystander, "raise -5000 -5000 20 0.01", NULL, why);
    if (result == STATUS_OK) result = time_takeback(label, server, painter, bystander, self->command, why);
    child_stop(bystander);
    child_stop(painter);
    child_stop(server);
    return result;
}

BENCHMARK(undo) {
    static const trial trials[] = {{24, "undo"}, {24, "rollback owner 0"}, {96, "undo"}};
    TRY(bench_write_mission("flat", "new Terrain(Ground) {};", why));
    for (const trial *each = trials; each < trials + COUNT_OF(trials); each++) {
        printf("  %s, of %d tints of radius 512\n", each->command, each->tints);
        TRY(run_trial("this build", NULL, each, why));
        fflush(stdout);
        fault failure;
        if (context->baseline_folder && run_trial("baseline", context->baseline_folder, each, &failure) != STATUS_OK)
            printf("    baseline: %s\n", failure.text);
    }
    return STATUS_OK;
}

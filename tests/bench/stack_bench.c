/* What an edit of one stamp costs the server among few stamps, and among many. */
#include "bench.h"
#include "child.h"

#include "base/numbers.h"

enum { FEW = 100, MANY = 100000, WARM_UP = 10, ROUNDS = 100, SPAN_M = 60000 };
enum { MOVE, ADD, DELETE, EDIT_KINDS };

static unsigned place_of(unsigned number, unsigned axis) {
    return scramble(2 * number + axis + 1) % SPAN_M;
}

static status write_stamps(unsigned count, fault *why) {
    buffer objects = {0};
    for (unsigned i = 0; i < count; i++)
        buffer_print(&objects, "new TerrainStamp(S%u) { generator = hills; position = %u %u 0; size = 100 100; };\n", i,
                     place_of(i, 0), place_of(i, 1));
    status result = bench_write_mission("stamps", buffer_text(&objects), why);
    buffer_free(&objects);
    return result;
}

static status edit_once(child client, int kind, unsigned round, unsigned count, fault *why) {
    char command[200];
    unsigned x = place_of(count + round, 0), y = place_of(count + round, 1);
    if (kind == MOVE) snprintf(command, sizeof command, "set S%u position=\"%u %u 0\"", scramble(round) % count, x, y);
    if (kind == ADD)
        snprintf(command, sizeof command, "new TerrainStamp N%u generator=hills position=\"%u %u 0\" size=\"100 100\"",
                 round, x, y);
    if (kind == DELETE) snprintf(command, sizeof command, "delete N%u", round);
    return child_ask(client, command, NULL, why);
}

/* Gives the server's processor time for each edit. */
static status measure(const char *folder, unsigned count, double ms[EDIT_KINDS], fault *why) {
    child server;
    uint16_t port;
    TRY(write_stamps(count, why));
    TRY(child_start_server(folder, "stamps.mis", &server, &port, why));
    child client = child_start_client(folder, port, "editor");
    status result = STATUS_OK;
    for (int kind = 0; kind < EDIT_KINDS; kind++) {
        double before_s = 0;
        for (unsigned round = 0; round < WARM_UP + ROUNDS && result == STATUS_OK; round++) {
            if (round == WARM_UP) before_s = child_processor_seconds(server);
            result = edit_once(client, kind, round, count, why);
        }
        ms[kind] = 1000 * (child_processor_seconds(server) - before_s) / ROUNDS;
    }
    child_stop(client);
    child_stop(server);
    return result;
}

static status compare(const char *label, const char *folder, fault *why) {
    static const char *const names[EDIT_KINDS] = {"move", "new", "delete"};
    double few[EDIT_KINDS], many[EDIT_KINDS];
    TRY(measure(folder, FEW, few, why));
    TRY(measure(folder, MANY, many, why));
    for (int kind = 0; kind < EDIT_KINDS; kind++)
        printf("  %-10s %-6s %6.2f ms among %d, %7.2f ms among %d: %.1f times as much\n", label, names[kind], few[kind],
               FEW, many[kind], MANY, many[kind] / few[kind]);
    fflush(stdout);
    return STATUS_OK;
}

BENCHMARK(stack) {
    TRY(compare("this build", NULL, why));
    return context->baseline_folder ? compare("baseline", context->baseline_folder, why) : STATUS_OK;
}

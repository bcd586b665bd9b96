/* For operators to size a server: what a crowd that moves and edits gets from it, and what that costs. */
#include "bench.h"
#include "own_server.h"
#include "swarm.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "base/text.h"
#include "simulator/percentile.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_CLIENTS = 100000, DEFAULT_SAMPLED = 8, CLIENTS_PER_EDITOR = 20 };

static struct {
    const char *server, *identity, *clients, *editors, *sampled, *dabs, *speed, *square, *seconds;
    bool presence;
} typed;

BENCHMARK_OPTIONS(
    {"--server", "HOST:PORT", "`swarm`: your server to load (default: one of its own on loopback, with the demo)",
     .value = &typed.server},
    {"--identity", "KEY_NAME", "`swarm`: the key with which all join your server", .value = &typed.identity},
    {"--clients", "N", "`swarm`: connections (default 1000)", .value = &typed.clients},
    {"--editors", "N", "`swarm`: those that raise the ground for good (default: one in 20; with --server, none)",
     .value = &typed.editors},
    {"--sampled", "N", "`swarm`: those that decode pages and verify them (default 8)", .value = &typed.sampled},
    {"--dabs", "N", "`swarm`: 20 m dabs a second from each editor (default 10)", .value = &typed.dabs},
    {"--speed", "M/S", "`swarm`: how fast all move (default 30)", .value = &typed.speed},
    {"--square", "METRES", "`swarm`: the side of their area, around the spawn point (default 8000)",
     .value = &typed.square},
    {"--presence", NULL, "`swarm`: they also tell where they are, and hear of the nearest people",
     .flag = &typed.presence},
    {"--seconds", "N", "`swarm`: how long to measure, once all have joined (default 30)", .value = &typed.seconds})

/* Leaves `*value` as it is if there is no text. */
static status read_whole(const char *name, const char *text, double low, double high, double *value, fault *why) {
    if (!text || (text_to_number(text, value) && *value >= low && *value <= high && *value == floor(*value))) {
        return STATUS_OK;
    }
    return FAIL(why, STATUS_INVALID, "%s is \"%s\"; expected a whole number from %.0f to %.0f", name, text, low, high);
}

static status read_options(swarm_desc *out, double *seconds, fault *why) {
    *out = (swarm_desc){.side_m = 8000, .speed_m_per_s = 30, .dabs_per_s = 10, .shows_presence = typed.presence};
    *seconds = 30;
    double clients = 1000;
    TRY(read_whole("--clients", typed.clients, 2, MAX_CLIENTS, &clients, why));
    double sampled = MIN(DEFAULT_SAMPLED, floor(clients / 2));
    TRY(read_whole("--sampled", typed.sampled, 1, MIN(clients, 100), &sampled, why));
    double editors = typed.server ? 0 : MIN(ceil(clients / CLIENTS_PER_EDITOR), clients - sampled);
    TRY(read_whole("--editors", typed.editors, 0, clients - sampled, &editors, why));
    TRY(read_whole("--dabs", typed.dabs, 1, 1000, &out->dabs_per_s, why));
    TRY(read_whole("--speed", typed.speed, 0, 10000, &out->speed_m_per_s, why));
    TRY(read_whole("--square", typed.square, 1, WORLD_EXTENT_M, &out->side_m, why));
    TRY(read_whole("--seconds", typed.seconds, 1, 86400, seconds, why));
    out->client_count = (size_t)clients;
    out->witness_count = (size_t)sampled;
    out->editor_count = (size_t)editors;
    return typed.server ? udp_address_parse(typed.server, &out->server_address, why) : STATUS_OK;
}

/* Summed over the cores of this machine. Time is stolen when a virtual machine's host runs something else. */
typedef struct unused_time {
    double idle_s, stolen_s;
} unused_time;

static unused_time read_unused_time(void) {
    enum { IDLE = 3, WAITING_FOR_DISK = 4, STOLEN = 7, COLUMNS };
    char line[256] = "cpu";
    FILE *times = fopen("/proc/stat", "re"); /* which says that it is empty, so file_read would not do */
    bool is_read = times && fgets(line, sizeof line, times);
    if (times) fclose(times);
    double ticks[COLUMNS], per_s = (double)sysconf(_SC_CLK_TCK);
    const char *cursor = line + strlen("cpu");
    for (size_t i = 0; i < COLUMNS; i++) {
        cursor += strspn(cursor, " ");
        if (!is_read || !text_scan_number(&cursor, &ticks[i])) return (unused_time){NAN, NAN};
    }
    return (unused_time){(ticks[IDLE] + ticks[WAITING_FOR_DISK]) / per_s, ticks[STOLEN] / per_s};
}

/* What is compared with a baseline. */
typedef struct figures {
    double joining_s, server_cores, seen_p99_ms;
} figures;

typedef struct reading {
    double wall_s;
    unused_time unused;
    double own_s, server_s, awaited_page_seconds;
    uint64_t pages, deltas, bytes, sampled_bytes, confirmed;
} reading;

static reading take_reading(const swarm *crowd, const own_server *host) {
    const drone_totals *totals = &crowd->totals;
    reading now = {clock_seconds(),
                   read_unused_time(),
                   (double)clock() / CLOCKS_PER_SEC,
                   own_server_seconds(host),
                   crowd->awaited_page_seconds,
                   totals->pages,
                   totals->deltas,
                   totals->bytes,
                   .confirmed = totals->confirmed_ms.count};
    for (size_t i = 0; i < crowd->desc.witness_count; i++) {
        now.sampled_bytes += terrane_get_info(crowd->witnesses[i].client)->bytes_received;
    }
    return now;
}

static void report_load(const swarm *crowd, reading from, reading to) {
    double seconds = to.wall_s - from.wall_s, pages = (double)(to.pages - from.pages);
    double mbit_per_s = 8e-6 * (double)(to.bytes - from.bytes) / seconds;
    double sampled_mbit_per_s = 8e-6 * (double)(to.sampled_bytes - from.sampled_bytes) / seconds;
    printf("  each second: %.0f edits, %.0f deltas, %.0f pages, which took %.0f ms on average\n",
           (double)(to.confirmed - from.confirmed) / seconds, (double)(to.deltas - from.deltas) / seconds,
           pages / seconds, 1000 * (to.awaited_page_seconds - from.awaited_page_seconds) / MAX(pages, 1));
    printf("  %.0f Mbit/s: %.2f to a client, %.2f to a sampled one\n", mbit_per_s + sampled_mbit_per_s,
           mbit_per_s / (double)MAX(crowd->drone_count, 1), sampled_mbit_per_s / (double)crowd->desc.witness_count);
    printf("  cores in use: %.2f by the swarm", (to.own_s - from.own_s) / seconds);
    if (!typed.server) printf(", %.2f by the server", (to.server_s - from.server_s) / seconds);
    printf(", %.2f idle, %.2f stolen by the host\n", (to.unused.idle_s - from.unused.idle_s) / seconds,
           (to.unused.stolen_s - from.unused.stolen_s) / seconds);
}

static void report_durations(const char *name, const duration_list *taken_ms) {
    if (!taken_ms->count) return;
    printf("  %s: p50 %.0f ms, p99 %.0f ms, worst %.0f ms, of %zu\n", name,
           percentile(taken_ms->items, taken_ms->count, 50), percentile(taken_ms->items, taken_ms->count, 99),
           percentile(taken_ms->items, taken_ms->count, 100), taken_ms->count);
}

static status report_outcome(const swarm *crowd, fault *why) {
    const drone_totals *totals = &crowd->totals;
    uint64_t agreeing = 0, pages = 0, unseen = 0, mismatches = 0, dropped = totals->dropped;
    for (const witness *each = crowd->witnesses; each < crowd->witnesses + crowd->desc.witness_count; each++) {
        agreeing += each->has_verified && each->pages && !each->mismatches;
        pages += each->pages;
        mismatches += each->mismatches;
        unseen += each->dabs_unseen;
        dropped += each->client->state != TERRANE_READY;
    }
    report_durations("an edit, until it is confirmed", &totals->confirmed_ms);
    report_durations("an edit, until another client's level 0 shows it", &crowd->seen_ms);
    if (unseen) printf("  %" PRIu64 " more were not timed, because that client lacked the ground\n", unseen);
    printf("  %" PRIu64 " clients dropped; %" PRIu64 " edits refused, %" PRIu64 " unanswered; %" PRIu64
           " of %zu sampled clients pass verify, with %" PRIu64 " pages\n",
           dropped, totals->dabs_refused, totals->dabs_open, agreeing, crowd->desc.witness_count, pages);
    if (totals->dropped) return FAIL(why, STATUS_NETWORK, "a client was dropped: %s", totals->first_drop.text);
    if (totals->dabs_refused) return FAIL(why, STATUS_LIMIT, "an edit was refused: %s", totals->first_refusal.text);
    if (totals->dabs_open) return FAIL(why, STATUS_LIMIT, "the server did not answer every edit");
    if (mismatches) return FAIL(why, STATUS_DAMAGED, "%" PRIu64 " pages of sampled clients differ", mismatches);
    return agreeing == crowd->desc.witness_count
               ? STATUS_OK
               : FAIL(why, STATUS_LIMIT, "not all sampled clients could finish verify");
}

static status measure(swarm *crowd, const own_server *host, double seconds, figures *out, fault *why) {
    const swarm_desc *desc = &crowd->desc;
    printf("  %zu clients at %.0f m/s in a square of %.0f m, %zu of them dabbing %.0f times a second, for %.0f s\n",
           desc->client_count, desc->speed_m_per_s, desc->side_m, desc->editor_count, desc->dabs_per_s, seconds);
    double started_s = clock_seconds();
    TRY(swarm_join(crowd, why));
    reading joined = take_reading(crowd, host);
    printf("  joining: %.1f s at %.0f Mbit/s\n", joined.wall_s - started_s,
           8e-6 * (double)(joined.bytes + joined.sampled_bytes) / (joined.wall_s - started_s));
    fflush(stdout);
    swarm_edit(crowd, seconds);
    reading ended = take_reading(crowd, host);
    report_load(crowd, joined, ended);
    swarm_settle(crowd);
    *out = (figures){joined.wall_s - started_s, (ended.server_s - joined.server_s) / (ended.wall_s - joined.wall_s),
                     crowd->seen_ms.count ? percentile(crowd->seen_ms.items, crowd->seen_ms.count, 99) : NAN};
    return report_outcome(crowd, why);
}

static _Noreturn void become_baseline(const char *folder, int output) {
    const char *const options[][2] = {{"--clients", typed.clients}, {"--editors", typed.editors},
                                      {"--sampled", typed.sampled}, {"--dabs", typed.dabs},
                                      {"--speed", typed.speed},     {"--square", typed.square},
                                      {"--seconds", typed.seconds}};
    const char *words[2 * COUNT_OF(options) + 4] = {path_join(folder, "terrane-bench"), "swarm"}, **next = words + 2;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i][1]) *next++ = options[i][0], *next++ = options[i][1];
    }
    if (typed.presence) *next = "--presence";
    dup2(output, STDOUT_FILENO);
    execv(words[0], (char *const *)words);
    _exit(1);
}

static void scan_after(const char *line, const char *words, double *out) {
    const char *cursor = strstr(line, words);
    if (cursor) text_scan_number(&(const char *){cursor + strlen(words)}, out);
}

/* A server of another protocol needs its own swarm, so that build's benchmark is run, and its report read. */
static status compare(const char *folder, figures own, fault *why) {
    int ends[2];
    if (pipe(ends) != 0) return FAIL(why, STATUS_IO, "too many files are open");
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) become_baseline(folder, ends[1]);
    close(ends[1]);
    figures base = {NAN, NAN, NAN};
    FILE *report = fdopen(ends[0], "r");
    for (char line[256]; fgets(line, sizeof line, report);) {
        printf("  baseline: %s", line);
        scan_after(line, "joining: ", &base.joining_s);
        scan_after(line, "by the swarm, ", &base.server_cores);
        if (strstr(line, "shows it")) scan_after(line, "p99 ", &base.seen_p99_ms);
    }
    fclose(report);
    waitpid(child, NULL, 0);
    if (isnan(base.server_cores)) return FAIL(why, STATUS_IO, "terrane-bench in %s did not finish its swarm", folder);
    printf("  against the baseline: %.2f of the server's processor time, %.2f of the time to join, %.2f of the p99\n",
           own.server_cores / base.server_cores, own.joining_s / base.joining_s, own.seen_p99_ms / base.seen_p99_ms);
    return STATUS_OK;
}

BENCHMARK(swarm) {
    swarm_desc desc;
    double seconds;
    TRY(read_options(&desc, &seconds, why));
    own_server host = {0};
    figures own = {0};
    status result;
    if (typed.server) {
        bench_use_own_keys(context);
        result = identity_load_person(typed.identity, &desc.key, why);
    } else {
        desc.key = identity_generate();
        desc.has_many_keys = true;
        result = own_server_start(&host, why);
        desc.server_address = host.address;
    }
    if (result == STATUS_OK) {
        swarm *crowd = swarm_create(&desc);
        result = measure(crowd, &host, seconds, &own, why);
        swarm_destroy(crowd);
    }
    if (host.process) printf("  the server's peak memory: %.0f MB\n", own_server_stop(&host) / 1e6);
    return result == STATUS_OK && context->baseline_folder && !typed.server
               ? compare(context->baseline_folder, own, why)
               : result;
}

/* Clients come and go for a long time, and the server's memory and descriptors must stay flat. The first quarter of the
 * run is for warming up; the second is the baseline for the last. */
#include "bench.h"
#include "own_server.h"
#include "soak_visit.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { VISIT_INTERVAL_MS = 500, MAX_VISITORS = 8, MAX_MINUTES = 10080, MAX_GROWTH_MB = 2 };

static const char *typed_minutes = "2", *typed_memory = "4";

BENCHMARK_OPTIONS({"--minutes", "N", "`soak`: how long (default 2)", .value = &typed_minutes},
                  {"--memory", "MB", "`soak`: the server's page cache; one that is still filling fails (default 4)",
                   .value = &typed_memory})

/* One for each second. */
typedef struct series {
    double *items;
    size_t count, capacity;
} series;

typedef struct soak {
    own_server host;
    series resident_mb, descriptors;
    pid_t visitors[MAX_VISITORS]; /* 0 for a free place */
    uint32_t visit_count, by_ending[ENDING_COUNT], failures;
} soak;

static status take_sample(soak *self, fault *why) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/statm", (int)self->host.process);
    FILE *file = fopen(path, "r");
    double pages = 0;
    bool is_read = file && fscanf(file, "%*f %lf", &pages) == 1;
    if (file) fclose(file);
    if (!is_read || pages == 0) return FAIL(why, STATUS_IO, "the server has ended");
    ARRAY_PUSH(&self->resident_mb, pages * (double)sysconf(_SC_PAGESIZE) / MIB);
    path_list open = {0};
    snprintf(path, sizeof path, "/proc/%d/fd", (int)self->host.process);
    path_match(path, "*", &open);
    ARRAY_PUSH(&self->descriptors, (double)open.count);
    is_read = open.count > 0;
    path_list_free(&open);
    return is_read ? STATUS_OK : FAIL(why, STATUS_IO, "cannot list %s", path);
}

static double median_between(const series *self, size_t first, size_t end) {
    series copy = {0};
    for (size_t i = first; i < end; i++) ARRAY_PUSH(&copy, self->items[i]);
    double median = bench_median(copy.items, copy.count);
    free(copy.items);
    return median;
}

static double growth_of(const series *self) {
    size_t quarter = self->count / 4;
    return median_between(self, self->count - quarter, self->count) - median_between(self, quarter, 2 * quarter);
}

static void collect_visitors(soak *self, int flags) {
    for (pid_t *each = self->visitors; each < self->visitors + MAX_VISITORS; each++) {
        int ending = 0;
        if (!*each || waitpid(*each, &ending, flags) != *each) continue;
        self->failures += ending != 0;
        *each = 0;
    }
}

/* On a machine that cannot keep up, fewer come. */
static void start_visit(soak *self) {
    pid_t *place = self->visitors;
    while (place < self->visitors + MAX_VISITORS && *place) place++;
    if (place == self->visitors + MAX_VISITORS) return;
    pid_t child = fork();
    if (child == 0) {
        fault why;
        _exit(soak_visit(&self->host.address, self->visit_count, &why) == STATUS_OK ? EXIT_DONE
                                                                                    : options_fail("a visitor", &why));
    }
    self->failures += child < 0;
    *place = child > 0 ? child : 0;
    self->by_ending[soak_visit_ending(self->visit_count++)]++;
}

static void print_minute(const soak *self) {
    size_t end = self->resident_mb.count;
    printf("  %6zu %8u %12.1f %12.0f\n", end / 60, self->visit_count, median_between(&self->resident_mb, end - 60, end),
           median_between(&self->descriptors, end - 60, end));
    fflush(stdout);
}

static status keep_visiting(soak *self, size_t seconds, fault *why) {
    printf("  minute   visits  resident MB  descriptors\n");
    uint64_t started_ms = clock_ms();
    for (uint64_t due_ms = VISIT_INTERVAL_MS; self->resident_mb.count < seconds && !self->failures;
         due_ms += VISIT_INTERVAL_MS) {
        start_visit(self);
        while (clock_ms() - started_ms < due_ms) clock_sleep_ms(20);
        collect_visitors(self, WNOHANG);
        if (due_ms % 1000 == 0) TRY(take_sample(self, why));
        if (due_ms % 60000 == 0) print_minute(self);
    }
    return STATUS_OK;
}

static status judge(const soak *self, fault *why) {
    if (self->failures) return FAIL(why, STATUS_IO, "%u of %u visits failed", self->failures, self->visit_count);
    struct rusage clients;
    getrusage(RUSAGE_CHILDREN, &clients);
    double seconds = (double)self->resident_mb.count, memory = growth_of(&self->resident_mb),
           descriptors = growth_of(&self->descriptors);
    printf(
        "  %u left cleanly, %u vanished, %u gave the handshake up; the server used %.2f of a core, the clients %.2f\n",
        self->by_ending[ENDS_CLEANLY], self->by_ending[ENDS_UNANNOUNCED], self->by_ending[ENDS_IN_HANDSHAKE],
        own_server_seconds(&self->host) / seconds,
        (double)(clients.ru_utime.tv_sec + clients.ru_stime.tv_sec) / seconds);
    printf("  from the second quarter to the last: %+.2f MB (at most %d), %+.0f descriptors (at most 0)\n", memory,
           MAX_GROWTH_MB, descriptors);
    if (descriptors > 0) return FAIL(why, STATUS_LIMIT, "the server holds more and more descriptors");
    return memory <= MAX_GROWTH_MB ? STATUS_OK : FAIL(why, STATUS_LIMIT, "the server's memory is not flat");
}

BENCHMARK(soak) {
    (void)context;
    double minutes, megabytes;
    if (!text_to_number(typed_minutes, &minutes) || minutes < 1 || minutes > MAX_MINUTES)
        return FAIL(why, STATUS_INVALID, "--minutes is \"%s\"; expected a number from 1 to %d", typed_minutes,
                    MAX_MINUTES);
    if (!text_to_number(typed_memory, &megabytes) || megabytes < 1)
        return FAIL(why, STATUS_INVALID, "--memory is \"%s\"; expected megabytes, from 1", typed_memory);
    TRY(bench_write_mission("soak", SOAK_MISSION, why));
    soak self = {0};
    status result = own_server_start_small("soak.mis", typed_memory, &self.host, why);
    if (result == STATUS_OK) result = keep_visiting(&self, (size_t)(minutes * 60), why);
    collect_visitors(&self, 0);
    if (result == STATUS_OK) result = judge(&self, why);
    own_server_stop(&self.host);
    free(self.resident_mb.items);
    free(self.descriptors.items);
    return result;
}

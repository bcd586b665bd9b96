/* The real terrane-ctl exporting from a real server: how much of a slow link it uses, and what it costs. */
#include "bench.h"
#include "link_relay.h"
#include "sibling_program.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FAR_LINK ((link_conditions){.delay_ms = 80, .mbit_per_s = 20, .loss = 0.01})
enum { RASTER_SIDE = 2049 };

static const char *only;
BENCHMARK_OPTIONS({"--export", "WORD", "run only the rows of `export` whose command has this in it", .value = &only})

typedef struct trial {
    const char *command;
    bool is_far;
    const char *source; /* NULL for the demo */
} trial;

typedef struct child {
    pid_t process;
    FILE *input, *output;
} child;

typedef struct cost {
    double seconds, client_s, server_s, bytes;
} cost;

/* A NULL folder stands for this build. */
static child start(const char *folder, const char *const *words) {
    int in[2], out[2];
    if (pipe2(in, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0) abort();
    char *path = folder ? path_join(folder, words[0]) : sibling_program(words[0]);
    pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(in[0], STDIN_FILENO), dup2(out[1], STDOUT_FILENO);
        dup2(open("errors.log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO);
        execv(path, (char *const *)words);
        _exit(1);
    }
    close(in[0]), close(out[1]), free(path);
    return (child){process, fdopen(in[1], "w"), fdopen(out[0], "r")};
}

static void stop(child self) {
    fclose(self.input);
    if (self.process > 0 && kill(self.process, SIGTERM) == 0) waitpid(self.process, NULL, 0);
    fclose(self.output);
}

static double processor_seconds(child self) {
    clockid_t used;
    struct timespec now = {0};
    if (clock_getcpuclockid(self.process, &used) == 0) clock_gettime(used, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* `*so_far` is what the answer says has been received, if it does. */
static status ask(child client, const char *command, double *so_far, fault *why) {
    char answer[4096] = "";
    fprintf(client.input, "%s\n", command);
    if (fflush(client.input) != 0 || !fgets(answer, sizeof answer, client.output) || !strstr(answer, "\"ok\":true"))
        return FAIL(why, STATUS_IO, "`%s` failed: %.500s", command, answer);
    const char *received = strstr(answer, "\"bytes_received\":");
    if (received) *so_far = strtod(strchr(received, ':') + 1, NULL);
    return STATUS_OK;
}

static status time_command(child server, child client, const char *command, cost *out, fault *why) {
    cost before = {0};
    TRY(ask(client, "stats", &before.bytes, why));
    before = (cost){clock_seconds(), processor_seconds(client), processor_seconds(server), before.bytes};
    TRY(ask(client, command, &out->bytes, why));
    *out = (cost){clock_seconds() - before.seconds, processor_seconds(client) - before.client_s,
                  processor_seconds(server) - before.server_s, 0};
    TRY(ask(client, "stats", &out->bytes, why));
    out->bytes -= before.bytes;
    return STATUS_OK;
}

static status run_client(const char *folder, child server, uint16_t port, const char *command, cost *out, fault *why) {
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", port);
    child client = start(folder, (const char *[]){"terrane-ctl", "--server", address, "--json", "--cache", "0", NULL});
    status result = time_command(server, client, command, out, why);
    stop(client);
    return result;
}

/* Each has a new server and world. Where the link is measured, another client has had the pages composed first. */
static status run_trial(const char *folder, const trial *self, cost *out, fault *why) {
    static int worlds;
    char world_name[32], line[100] = "";
    snprintf(world_name, sizeof world_name, "%d.world", ++worlds);
    child server = start(folder, (const char *[]){"terrane-server", "--world", world_name, "--listen", "127.0.0.1:0",
                                                  "--guests", "edit", self->source, NULL});
    uint16_t port = fgets(line, sizeof line, server.output) && strrchr(line, ':')
                        ? (uint16_t)strtol(strrchr(line, ':') + 1, NULL, 10)
                        : 0;
    link_relay *relay = port && self->is_far ? link_relay_start(port, FAR_LINK) : NULL;
    status result = port && (relay || !self->is_far)
                        ? STATUS_OK
                        : FAIL(why, STATUS_IO, "terrane-server does not start in %s", folder ? folder : "this build");
    if (result == STATUS_OK) result = run_client(folder, server, port, self->command, out, why);
    if (result == STATUS_OK && relay)
        result = run_client(folder, server, link_relay_port(relay), self->command, out, why);
    link_relay_stop(relay);
    stop(server);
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
    signal(SIGPIPE, SIG_IGN);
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

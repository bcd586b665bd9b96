/* terrane-server */
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/thread.h"
#include "net/udp_transport.h"
#include "serve/server.h"
#include "startup/world_file.h"

#include <math.h>
#include <stdio.h>

#define PROGRAM "terrane-server"
#define MIN_RATE_LIMIT_MBIT_PER_S 0.064
enum { MAX_THREADS = 256, MAX_MEMORY_MEGABYTES = 1 << 20, MAX_RATE_LIMIT_MBIT_PER_S = 1000000 };
enum { WATCH_INTERVAL_MS = 250 };

typedef struct settings {
    word_list sources;
    world_file_desc world;
    udp_address address;
    role guest_role;
    bool watch;
    int thread_count;
    size_t cache_bytes;
    double max_mbit_per_s, max_client_mbit_per_s;
} settings;

static int interpret(settings *out, const char *listen, const char *guests, const char *threads) {
    static const char *const guest_words[] = {
        [ROLE_NONE] = "none", [ROLE_VIEWER] = "view", [ROLE_EDITOR] = "edit", NULL};
    fault why;
    status parsed = udp_address_parse(listen, &out->address, &why);
    if (parsed != STATUS_OK) {
        return parsed == STATUS_INVALID ? options_reject(PROGRAM, "%s", why.text) : options_fail(PROGRAM, &why);
    }
    if (!guests) guests = udp_address_is_loopback(&out->address) ? "view" : "none";
    int guest_role = text_find_choice(guest_words, guests);
    if (guest_role < 0) return options_reject(PROGRAM, "--guests is \"%s\"; expected none, view or edit", guests);
    out->guest_role = (role)guest_role;

    double count = fmin(thread_core_count(), MAX_THREADS);
    if (threads && (!text_to_number(threads, &count) || count < 1 || count > MAX_THREADS || count != floor(count))) {
        return options_reject(PROGRAM, "--threads is \"%s\"; expected a whole number from 1 to %d", threads,
                              MAX_THREADS);
    }
    out->thread_count = (int)count;
    return EXIT_DONE;
}

static int interpret_rate(const char *name, const char *text, double *out) {
    if (!text || (text_to_number(text, out) && *out >= MIN_RATE_LIMIT_MBIT_PER_S && *out <= MAX_RATE_LIMIT_MBIT_PER_S))
        return EXIT_DONE;
    return options_reject(PROGRAM, "%s is \"%s\"; expected Mbit/s, from %g to %d", name, text,
                          MIN_RATE_LIMIT_MBIT_PER_S, MAX_RATE_LIMIT_MBIT_PER_S);
}

static int interpret_memory(const char *text, size_t *out) {
    double megabytes = 0;
    if (text && !(text_to_number(text, &megabytes) && megabytes >= 1 && megabytes <= MAX_MEMORY_MEGABYTES))
        return options_reject(PROGRAM, "--memory is \"%s\"; expected megabytes, from 1 to %d", text,
                              MAX_MEMORY_MEGABYTES);
    *out = (size_t)(megabytes * (double)MIB);
    return EXIT_DONE;
}

static bool read_settings(int argc, char **argv, settings *out, int *exit_code) {
    const char *listen = DEFAULT_ADDRESS, *guests = NULL, *threads = NULL, *rate = NULL, *client_rate = NULL;
    const char *memory = NULL;
    const option options[] = {
        {"--world", "FILE", "the world file (default: SOURCE's stem plus .world, here)",
         .value = &out->world.world_path},
        {"--listen", "HOST:PORT", "the UDP address (default " DEFAULT_ADDRESS "; port 0 picks one)", .value = &listen},
        {"--guests", "none|view|edit", "what unknown keys may do (default: view on loopback, else none)",
         .value = &guests},
        {"--threads", "N", "threads that compose pages (default: one a core)", .value = &threads},
        {"--memory", "MB", "for composed pages; the rest are composed again (default 256)", .value = &memory},
        {"--max-rate", "MBIT", "the most Mbit/s to all clients together, in equal shares (default: no limit)",
         .value = &rate},
        {"--max-client-rate", "MBIT", "the most Mbit/s to any one client (default: no limit)", .value = &client_rate},
        {"--watch", NULL, "apply changes to SOURCE and its files as they are saved", .flag = &out->watch},
        {"--adopt", NULL, "open the world although it was made from another SOURCE", .flag = &out->world.adopt},
    };
    options_desc desc = {
        PROGRAM, "[SOURCE]... [OPTION]...",
        "Serves a terrain world. SOURCE is a .mis mission, a .world, or elevation files or a folder of\n"
        "them; without one, the demo is served. A world is made once, and opened again with its edits.",
        options, COUNT_OF(options)};
    if (!options_parse(&desc, argc, argv, &out->sources, exit_code)) return false;
    out->world.source = (world_source){out->sources.items, out->sources.count};
    *exit_code = interpret(out, listen, guests, threads);
    if (*exit_code == EXIT_DONE) *exit_code = interpret_rate("--max-rate", rate, &out->max_mbit_per_s);
    if (*exit_code == EXIT_DONE)
        *exit_code = interpret_rate("--max-client-rate", client_rate, &out->max_client_mbit_per_s);
    if (*exit_code == EXIT_DONE) *exit_code = interpret_memory(memory, &out->cache_bytes);
    return *exit_code == EXIT_DONE;
}

static void serve_until_stopped(const server_desc *desc, const udp_address *address, source_watch *watched) {
    server *running = server_create(desc, clock_ms());
    printf("listening on %s\n", address->text);
    fflush(stdout);
    for (uint64_t look_ms = 0; !signals_stop_requested();) {
        if (watched && clock_ms() >= look_ms) {
            if (source_watch_has_news(watched)) server_reload(running);
            look_ms = clock_ms() + WATCH_INTERVAL_MS;
        }
        server_tick(running, clock_ms());
        server_wait(running);
    }
    server_destroy(running);
    log_line(LOG_INFO, "stopped");
}

static status run(settings *chosen, fault *why) {
    server_desc desc = {.guest_role = chosen->guest_role,
                        .thread_count = chosen->thread_count,
                        .cache_bytes = chosen->cache_bytes,
                        .max_mbit_per_s = chosen->max_mbit_per_s,
                        .max_client_mbit_per_s = chosen->max_client_mbit_per_s,
                        .epoch_ms = clock_wall_ms() - (int64_t)clock_ms()};
    TRY(identity_load_server(&desc.key, why));
    /* The port comes first: finding it taken should not cost an import, nor leave a world behind. */
    TRY(udp_transport_listen(&chosen->address, &desc.network, why));
    desc.wake = waker_create();
    world_file opened = {0};
    status result =
        desc.wake ? world_file_open(&chosen->world, &opened, why) : FAIL(why, STATUS_IO, "too many files are open");
    desc.served = opened.content;
    if (opened.source) desc.source = (source_reader){source_watch_read, opened.source};
    if (result == STATUS_OK && chosen->watch && !opened.source)
        result = FAIL(why, STATUS_INVALID, "--watch needs the mission as SOURCE, not the world");
    if (result == STATUS_OK) serve_until_stopped(&desc, &chosen->address, chosen->watch ? opened.source : NULL);
    desc.network->destroy(desc.network);
    world_file_close(&opened);
    waker_destroy(desc.wake);
    return result;
}

int main(int argc, char **argv) {
    settings chosen = {0};
    int exit_code;
    if (read_settings(argc, argv, &chosen, &exit_code)) {
        signals_catch_stop();
        fault why;
        exit_code = run(&chosen, &why) == STATUS_OK ? EXIT_DONE : options_fail(PROGRAM, &why);
    }
    free(chosen.sources.items);
    return exit_code;
}

#include "startup/server_settings.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/thread.h"

#include <math.h>

#define MIN_MBIT_PER_S 0.064
#define MAX_MBIT_PER_S 1e6
#define MAX_MEGABYTES 1e9
enum { MAX_THREADS = 256, MAX_MEMORY_MEGABYTES = 1 << 20 };

/* As they were typed; NULL where they were not. */
typedef struct typed_options {
    const char *listen, *address, *guests, *log_level, *invite, *hours;
    const char *threads, *memory, *max_world, *rate, *client_rate, *clients, *per_address;
} typed_options;

static int read_numbers(const typed_options *typed, server_settings *out) {
    const struct {
        const char *name, *text, *unit; /* without a unit, it is a whole number */
        double low, high, *value;
    } numbers[] = {
        {"--threads", typed->threads, NULL, 1, MAX_THREADS, &out->thread_count},
        {"--memory", typed->memory, "megabytes", 1, MAX_MEMORY_MEGABYTES, &out->cache_megabytes},
        {"--max-world", typed->max_world, "megabytes", 1, MAX_MEGABYTES, &out->world_megabytes},
        {"--max-rate", typed->rate, "Mbit/s", MIN_MBIT_PER_S, MAX_MBIT_PER_S, &out->max_mbit_per_s},
        {"--max-client-rate", typed->client_rate, "Mbit/s", MIN_MBIT_PER_S, MAX_MBIT_PER_S,
         &out->max_client_mbit_per_s},
        {"--max-clients", typed->clients, NULL, 1, SERVER_MAX_CLIENTS, &out->max_clients},
        {"--max-per-address", typed->per_address, NULL, 1, SERVER_MAX_CLIENTS, &out->max_per_address},
        {"--hours", typed->hours, "hours", INVITATION_MIN_HOURS, INVITATION_MAX_HOURS, &out->invitation_hours},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        double *value = numbers[i].value;
        if (!numbers[i].text || (text_to_number(numbers[i].text, value) && *value >= numbers[i].low &&
                                 *value <= numbers[i].high && (numbers[i].unit || *value == floor(*value))))
            continue;
        return options_reject(SERVER_PROGRAM, "%s is \"%s\"; expected %s, from %.10g to %.10g", numbers[i].name,
                              numbers[i].text, numbers[i].unit ? numbers[i].unit : "a whole number", numbers[i].low,
                              numbers[i].high);
    }
    return EXIT_DONE;
}

static int read_choice(const char *name, const char *text, const char *const *choices, int *out) {
    if (!text || (*out = text_find_choice(choices, text)) >= 0) return EXIT_DONE;
    SCOPED(buffer) expected = {0};
    text_append_choices(&expected, choices);
    return options_reject(SERVER_PROGRAM, "%s is \"%s\"; expected %s", name, text, buffer_text(&expected));
}

static int read_choices(const typed_options *typed, server_settings *out) {
    static const char *const guest_words[] = {
        [ROLE_NONE] = "none", [ROLE_VIEWER] = "view", [ROLE_EDITOR] = "edit", NULL};
    int guests = udp_address_is_loopback(&out->address) ? ROLE_VIEWER : ROLE_NONE, level = LOG_INFO, invited = -1;
    int exit_code = read_choice("--guests", typed->guests, guest_words, &guests);
    if (exit_code == EXIT_DONE) exit_code = read_choice("--log-level", typed->log_level, log_level_words, &level);
    if (exit_code == EXIT_DONE) exit_code = read_choice("--invite", typed->invite, role_names + ROLE_VIEWER, &invited);
    out->guest_role = (role)guests;
    out->lowest_log_level = (log_level)level;
    out->invited_role = (role)(ROLE_VIEWER + invited);
    return exit_code;
}

static int read_addresses(const typed_options *typed, server_settings *out) {
    fault why;
    status result = udp_address_parse(typed->listen ? typed->listen : DEFAULT_ADDRESS, &out->address, &why);
    if (result == STATUS_OK && typed->address)
        result = udp_address_spell_out(typed->address, &out->public_address, &why);
    if (result == STATUS_OK) return EXIT_DONE;
    return result == STATUS_INVALID ? options_reject(SERVER_PROGRAM, "%s", why.text)
                                    : options_fail(SERVER_PROGRAM, &why);
}

static int check_combination(const typed_options *typed, const server_settings *chosen) {
    int tasks =
        chosen->check + (chosen->backup_path != NULL) + (chosen->restore_path != NULL) + (typed->invite != NULL);
    if (tasks > 1) return options_reject(SERVER_PROGRAM, "give only one of --check, --backup, --restore and --invite");
    if (tasks && (chosen->sources.count != 1 || chosen->world.world_path))
        return options_reject(SERVER_PROGRAM,
                              "--check, --backup, --restore and --invite need one FILE.world, and no --world");
    if (typed->hours && !typed->invite) return options_reject(SERVER_PROGRAM, "--hours goes with --invite");
    return EXIT_DONE;
}

bool server_settings_read(int argc, char **argv, server_settings *out, int *exit_code) {
    typed_options typed = {0};
    *out = (server_settings){.thread_count = fmin(thread_core_count(), MAX_THREADS),
                             .invitation_hours = INVITATION_DEFAULT_HOURS};
    const option options[] = {
        {"--world", "FILE", "the world file (default: SOURCE's stem plus .world, here)",
         .value = &out->world.world_path},
        {"--listen", "HOST:PORT", "the UDP address (default " DEFAULT_ADDRESS "; port 0 picks one)",
         .value = &typed.listen},
        {"--address", "HOST:PORT", "where others reach the server; invitations lead there", .value = &typed.address},
        {"--guests", "none|view|edit", "what unknown keys may do (default: view on loopback, else none)",
         .value = &typed.guests},
        {"--watch", NULL, "apply changes to SOURCE and its files as they are saved", .flag = &out->watch},
        {"--adopt", NULL, "open the world although it was made from another SOURCE", .flag = &out->world.adopt},
        {"--threads", "N", "threads that compose pages, and as many that send (default: one a core)",
         .value = &typed.threads},
        {"--memory", "MB", "for composed pages; the rest are composed again (default 256)", .value = &typed.memory},
        {"--max-world", "MB", "the size past which the world file takes no more (default 262144)",
         .value = &typed.max_world},
        {"--max-clients", "N", "the most clients, beside admins (default 4000)", .value = &typed.clients},
        {"--max-per-address", "N", "the most from one address (default 256; on loopback, all)",
         .value = &typed.per_address},
        {"--max-rate", "MBIT", "the most Mbit/s to all clients together, in equal shares (default: no limit)",
         .value = &typed.rate},
        {"--max-client-rate", "MBIT", "the most Mbit/s to any one client (default: no limit)",
         .value = &typed.client_rate},
        {"--log-level", "debug|info|warning|error", "the least that is logged (default info)",
         .value = &typed.log_level},
        {"--metrics-file", "FILE", "keep the counters there, in Prometheus's text format", .value = &out->metrics_path},
        {"--check", NULL, "look for damage in FILE.world, and exit", .flag = &out->check},
        {"--backup", "FILE", "copy FILE.world there, and exit", .value = &out->backup_path},
        {"--restore", "FILE", "put that backup in the place of FILE.world, which is kept, and exit",
         .value = &out->restore_path},
        {"--invite", "viewer|editor|admin", "print an invitation to FILE.world, and exit", .value = &typed.invite},
        {"--hours", "N", "how long that invitation lasts (default 168)", .value = &typed.hours},
    };
    options_desc desc = {
        SERVER_PROGRAM, "[SOURCE]... [OPTION]...",
        "Serves a terrain world. SOURCE is a .mis mission, a .world, or elevation files or a folder of\n"
        "them, with any vector maps and aerial photographs; without one, the demo is served. A world is\n"
        "made once, and opened again with its edits.\n\n"
        "--check, --backup and --invite take a FILE.world as SOURCE, and also work while it is served.\n"
        "--restore takes one too, once its server has stopped.",
        options, COUNT_OF(options)};
    if (!options_parse(&desc, argc, argv, &out->sources, exit_code)) return false;
    out->world.source = (world_source){out->sources.items, out->sources.count};
    *exit_code = read_addresses(&typed, out);
    if (*exit_code == EXIT_DONE) *exit_code = read_choices(&typed, out);
    if (*exit_code == EXIT_DONE) *exit_code = read_numbers(&typed, out);
    if (*exit_code == EXIT_DONE) *exit_code = check_combination(&typed, out);
    return *exit_code == EXIT_DONE;
}

/* terrane-server */
#include "authority/invitations.h"
#include "base/clock.h"
#include "base/held_file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "base/signals.h"
#include "net/udp_transport.h"
#include "serve/last_server.h"
#include "serve/server.h"
#include "startup/server_settings.h"
#include "startup/store_maintenance.h"
#include "startup/world_tools.h"

#include <stdio.h>
#include <string.h>

enum { WATCH_INTERVAL_MS = 250, METRICS_INTERVAL_MS = 1000 };

static status write_metrics(const server *running, const char *path, fault *why) {
    SCOPED(buffer) text = {0};
    server_write_metrics(running, &text);
    return file_write(path, buffer_bytes(&text), FILE_REPLACE_UNSYNCED, why);
}

static void serve_until_stopped(server *running, store *file, const char *metrics_path, source_watch *watched) {
    store_maintenance *maintenance = store_maintenance_create(file);
    bool metrics_fail = false;
    for (uint64_t look_ms = 0, metrics_ms = 0;
         !signals_stop_requested() && store_maintenance_tick(maintenance, clock_ms());) {
        if (watched && clock_ms() >= look_ms) {
            if (source_watch_has_news(watched)) server_reload(running);
            look_ms = clock_ms() + WATCH_INTERVAL_MS;
        }
        if (metrics_path && clock_ms() >= metrics_ms) {
            fault why;
            bool failed = write_metrics(running, metrics_path, &why) != STATUS_OK;
            if (failed && !metrics_fail) log_line(LOG_WARNING, "%s", why.text);
            metrics_fail = failed;
            metrics_ms = clock_ms() + METRICS_INTERVAL_MS;
        }
        server_set_epoch(running, clock_wall_ms() - (int64_t)clock_ms());
        server_tick(running, clock_ms());
        server_wait(running);
    }
    store_maintenance_destroy(maintenance);
}

/* The default world lies in the current folder, so a start from another one looks as if all work were gone. */
static void point_to_other_world(const server_settings *chosen, const char *opened_path) {
    if (!chosen->sources.count || chosen->world.world_path) return;
    SCOPED_MEMORY char *source = path_absolute(chosen->sources.items[0]), *folder = path_folder(source);
    SCOPED_MEMORY char *beside = path_join(folder, path_name(opened_path));
    if (strcmp(beside, opened_path) != 0 && file_exists(beside))
        log_line(LOG_WARNING, "there is also %s; if you meant that one, start again with --world and its name", beside);
}

static status serve_opened(const server_settings *chosen, server_desc desc, const world_file *opened, fault *why) {
    if (chosen->watch && !opened->source)
        return FAIL(why, STATUS_INVALID, "--watch needs the mission as SOURCE, not the world");
    point_to_other_world(chosen, opened->path);
    udp_address reachable = udp_address_for_others(&chosen->address);
    desc.address_is_public = *chosen->public_address.text;
    desc.address = desc.address_is_public ? chosen->public_address.text : reachable.text;
    if (desc.address_is_public && udp_address_is_loopback(&chosen->address))
        log_line(LOG_WARNING, "--address is for others, but only this machine can connect without --listen 0.0.0.0");
    desc.served = opened->content;
    if (opened->source) desc.source = (source_reader){source_watch_read, opened->source};
    last_server_note(opened->file, &desc.key.public_half, desc.address);
    server *running = server_create(&desc, clock_ms(), why);
    if (!running) return STATUS_DAMAGED;
    status result = chosen->metrics_path ? write_metrics(running, chosen->metrics_path, why) : STATUS_OK;
    if (result == STATUS_OK) {
        log_line(LOG_INFO, "the server's key is %s", public_key_text(&desc.key.public_half).text);
        fault capped;
        if (udp_transport_check_buffers(desc.networks[0], UDP_SOCKET_BUFFER_BYTES, &capped) != STATUS_OK)
            log_line(LOG_INFO, "%s", capped.text);
        printf("listening on %s\n", chosen->address.text);
        fflush(stdout);
        serve_until_stopped(running, opened->file, chosen->metrics_path, chosen->watch ? opened->source : NULL);
    }
    server_destroy(running);
    if (result == STATUS_OK && chosen->metrics_path) file_remove(chosen->metrics_path); /* it would go stale */
    if (result == STATUS_OK) result = store_secure(opened->file, why);
    if (result == STATUS_OK) log_line(LOG_INFO, "stopped");
    return result;
}

static status serve(server_settings *chosen, fault *why) {
    server_desc desc = {.guest_role = chosen->guest_role,
                        .thread_count = (int)chosen->thread_count,
                        .max_clients = (size_t)chosen->max_clients,
                        .cache_bytes = (size_t)(chosen->cache_megabytes * (double)MIB),
                        .epoch_ms = clock_wall_ms() - (int64_t)clock_ms(),
                        .work_clock = clock_cpu_seconds,
                        .max_mbit_per_s = chosen->max_mbit_per_s,
                        .max_client_mbit_per_s = chosen->max_client_mbit_per_s};
    identity_random_bytes(&desc.salt, sizeof desc.salt);
    TRY(identity_load_server(&desc.key, why));
    /* Only the clients of one gateway can be given equal shares of a rate. */
    size_t gateway_count = desc.max_mbit_per_s > 0 ? 1 : MIN((size_t)desc.thread_count, SERVER_MAX_GATEWAYS);
    /* The port comes first: finding it taken should not cost an import, nor leave a world behind. */
    TRY(udp_transport_listen_many(&chosen->address, gateway_count, desc.networks, why));
    if (chosen->max_per_address > 0) udp_transport_limit_addresses(desc.networks[0], (size_t)chosen->max_per_address);
    desc.wake = waker_create();
    chosen->world.max_bytes = (uint64_t)(chosen->world_megabytes * (double)MIB);
    world_file opened = {0};
    status result =
        desc.wake ? world_file_open(&chosen->world, &opened, why) : FAIL(why, STATUS_IO, "too many files are open");
    if (result == STATUS_OK) result = serve_opened(chosen, desc, &opened, why);
    for (size_t i = 0; i < gateway_count; i++) desc.networks[i]->destroy(desc.networks[i]);
    world_file_close(&opened);
    waker_destroy(desc.wake);
    return result;
}

/* The key is the one that the world was last served under, unless this account will be the next to serve it: the world
 * may have come from another machine. */
static status find_server(const char *path, store *file, bool is_served, invitation *out, fault *why) {
    status recalled = last_server_recall(file, out, why);
    if (recalled == STATUS_OK && (is_served || !file_belongs_to_this_account(path))) return STATUS_OK;
    identity own;
    TRY(identity_load_server(&own, why));
    out->server_key = own.public_half;
    return STATUS_OK;
}

static status invite(const server_settings *chosen, const char *path, fault *why) {
    bool is_served = held_file_is_claimed(path);
    store *file = NULL;
    TRY(store_visit(path, STORE_WRITE, &file, why));
    invitation issued = {.address = DEFAULT_ADDRESS};
    int64_t time_ms = clock_wall_ms();
    invitation_terms terms = {chosen->invited_role,
                              .expires_ms = time_ms + (int64_t)(chosen->invitation_hours * 3600e3)};
    status result = find_server(path, file, is_served, &issued, why);
    if (result == STATUS_OK) result = invitations_issue(file, &terms, time_ms, &issued, why);
    store_close(file);
    TRY(result);
    if (*chosen->public_address.text) memcpy(issued.address, chosen->public_address.text, sizeof issued.address);
    SCOPED(buffer) token = {0};
    invitation_write_token(&issued, &token);
    log_line(LOG_INFO, "for one %s, at %s, for %g hours; give it to `terrane-client --join`", role_name(terms.rights),
             issued.address, chosen->invitation_hours);
    puts(buffer_text(&token));
    return STATUS_OK;
}

static status run(server_settings *chosen, fault *why) {
    if (chosen->check) return world_tools_check(chosen->sources.items[0], stdout, why);
    if (chosen->backup_path) {
        TRY(world_tools_backup(chosen->sources.items[0], chosen->backup_path, stdout, why));
        log_line(LOG_INFO,
                 "the server's key is not in it; keep a copy of ~/.config/terrane of the account that serves it");
        return STATUS_OK;
    }
    if (chosen->restore_path) return world_tools_restore(chosen->sources.items[0], chosen->restore_path, stdout, why);
    if (chosen->invited_role != ROLE_NONE) return invite(chosen, chosen->sources.items[0], why);
    status result = serve(chosen, why);
    if (result == STATUS_STOPPED) log_line(LOG_INFO, "stopped before the world was made");
    return result == STATUS_STOPPED ? STATUS_OK : result;
}

int main(int argc, char **argv) {
    server_settings chosen;
    int exit_code;
    if (server_settings_read(argc, argv, &chosen, &exit_code)) {
        log_set_level(chosen.lowest_log_level);
        signals_catch_stop();
        fault why;
        exit_code = run(&chosen, &why) == STATUS_OK ? EXIT_DONE : options_fail(SERVER_PROGRAM, &why);
    }
    free(chosen.sources.items);
    return exit_code;
}

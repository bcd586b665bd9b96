/* terrane-server's command line. */
#pragma once

#include "base/log.h"
#include "base/options.h"
#include "net/message.h"
#include "net/udp_address.h"
#include "startup/world_file.h"

#define SERVER_PROGRAM "terrane-server"

/* Zero means the default, where there is one. */
typedef struct server_settings {
    word_list sources;
    world_file_desc world;
    log_level lowest_log_level;
    address_name public_address; /* empty unless given */

    /* At most one of these four, which are done instead of serving. The one source is then the world. */
    bool check;
    const char *backup_path, *restore_path;
    role invited_role;
    double invitation_hours;

    udp_address address;
    role guest_role;
    bool watch;
    const char *metrics_path;
    double thread_count, cache_megabytes, world_megabytes;
    double max_mbit_per_s, max_client_mbit_per_s, max_clients, max_per_address;
} server_settings;

/* As options_parse. Free `sources.items` either way. */
bool server_settings_read(int argc, char **argv, server_settings *out, int *exit_code);

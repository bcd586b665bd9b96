/* The part of terrane.h that turns a description into a client with its keys, its socket and its thread. */
#include "stream/client.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "net/udp_transport.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static status describe_server(const terrane_connect_desc *desc, uplink_desc *out, udp_address *found, fault *why) {
    invitation given = {.address = DEFAULT_ADDRESS};
    out->is_invited = *arguments_text(desc->invitation);
    if (out->is_invited) TRY(invitation_read_token(desc->invitation, &given, why));
    memcpy(out->secret, given.secret, sizeof out->secret);
    bool has_key = *arguments_text(desc->server_key);
    public_key pinned = given.server_key;
    if (has_key && !text_read_hex(desc->server_key, pinned.bytes, KEY_BYTES))
        return FAIL(why, STATUS_INVALID, "a server's key is %d digits of hex", 2 * KEY_BYTES);
    if (out->is_invited && !public_key_equals(&pinned, &given.server_key))
        return FAIL(why, STATUS_INVALID, "the invitation is to a server with another key than the one given");
    TRY(udp_address_spell_out(desc->address ? desc->address : given.address, &out->address, why));
    TRY(udp_address_parse(out->address.text, found, why));
    out->is_on_loopback = udp_address_is_loopback(found);
    return known_server_load(desc->config_folder, out->address.text, has_key || out->is_invited ? &pinned : NULL,
                             &out->expected, why);
}

static bool check_budget(const char *what, uint64_t given_bytes, size_t least_bytes, terrane_error *error) {
    if (!given_bytes || given_bytes >= least_bytes) return true;
    return error_set(error, TERRANE_ERROR_INVALID, "%s must be at least %zu MiB", what, least_bytes / MIB);
}

static bool check_desc(const terrane_connect_desc *desc, terrane_error *error) {
    return arguments_check_text("a name", desc->name, PERSON_NAME_MAX_BYTES, error) &&
           arguments_check_range("time to connect", desc->connect_seconds, 0, INFINITY, error) &&
           check_budget("the memory budget", desc->memory_bytes, CLIENT_MIN_MEMORY_BYTES, error) &&
           check_budget("the memory for objects", desc->object_memory_bytes, CLIENT_MIN_MEMORY_BYTES, error) &&
           check_budget("the disk cache", desc->disk_cache_bytes, DISK_CACHE_MIN_BYTES, error);
}

static status describe_uplink(const terrane_connect_desc *desc, uplink_desc *out, fault *why) {
    out->reconnect_s = desc->reconnect_seconds == 0 ? RECONNECT_TIMEOUT_S : desc->reconnect_seconds;
    out->connect_s = desc->connect_seconds;
    udp_address address;
    TRY(describe_server(desc, out, &address, why));
    TRY(identity_load_person_in(desc->config_folder, desc->identity, &out->key, why));
    identity_random_bytes(&out->client_id, sizeof out->client_id);
    snprintf(out->name, sizeof out->name, "%s", arguments_text(desc->name));
    return udp_transport_connect(&address, &out->network, why);
}

/* NULL where there is to be none, or can be none. */
static char *find_disk_cache(const terrane_connect_desc *desc, fault *trouble) {
    static const char name[] = "cache.sqlite";
    char *path = NULL;
    if (desc->no_disk_cache) return NULL;
    if (desc->disk_cache_folder)
        path_in_folder(desc->disk_cache_folder, name, &path, trouble);
    else
        path_in_user_folder(PATH_CACHE, name, &path, trouble);
    return path;
}

terrane_client *terrane_connect(const terrane_connect_desc *desc, terrane_error *error) {
    terrane_connect_desc known;
    if (!arguments_read_sized(desc, &known, sizeof known, error) || !check_desc(&known, error)) return NULL;
    if (!*arguments_text(known.config_folder)) known.config_folder = NULL;
    uplink_desc link = {0};
    fault why;
    status described = describe_uplink(&known, &link, &why);
    if (described != STATUS_OK) {
        known_server_free(&link.expected);
        error_set(error, error_code_of(described), "%s", why.text);
        return NULL;
    }
    SCOPED_MEMORY char *disk_path = find_disk_cache(&known, &link.disk.trouble);
    link.disk = (disk_cache_desc){disk_path, known.disk_cache_bytes, !known.no_threads, link.disk.trouble};
    terrane_client *self = client_create(&link, known.memory_bytes, clock_ms());
    if (!self) return error_set(error, TERRANE_ERROR_LIMIT, "too many files are open"), NULL;
    self->mirror.budget_bytes = known.object_memory_bytes;
    self->no_threads = known.no_threads;
    if (!known.no_threads) uplink_start_thread(self->link);
    return self;
}

#include "stream/client.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "base/text.h"
#include "net/message_queue.h"
#include "net/udp_transport.h"
#include "stream/arguments.h"
#include "stream/object_mirror.h"
#include "stream/viewpoints.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { NETWORK_TICK_MS = 10 }; /* for ENet's timers; packets and the caller wake the thread at once */

/* In messages, objects and fields. A server can make much work with few bytes, so a poll leaves the rest to the next.
 */
enum { POLL_MAX_WORK = 1 << 18 };

bool client_refuse(terrane_error *error, const char *format, ...) {
    if (!error) return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    text_make_printable(error->text);
    return false;
}

terrane_code client_code_of(uint64_t wire_status) {
    static const terrane_code codes[] = {
        [STATUS_MALFORMED] = TERRANE_ERROR_PROTOCOL,  [STATUS_INVALID] = TERRANE_ERROR_INVALID,
        [STATUS_NOT_FOUND] = TERRANE_ERROR_NOT_FOUND, [STATUS_LIMIT] = TERRANE_ERROR_LIMIT,
        [STATUS_DENIED] = TERRANE_ERROR_DENIED,       [STATUS_IO] = TERRANE_ERROR_STORAGE,
        [STATUS_DAMAGED] = TERRANE_ERROR_STORAGE,     [STATUS_NETWORK] = TERRANE_ERROR_NETWORK,
        [STATUS_UNSUPPORTED] = TERRANE_ERROR_PROTOCOL};
    if (wire_status == STATUS_OK) return TERRANE_OK;
    return wire_status < COUNT_OF(codes) ? codes[wire_status] : TERRANE_ERROR_OTHER;
}

uint32_t terrane_version(void) {
    return TERRANE_VERSION_NUMBER;
}

terrane_client *client_create(const uplink_desc *desc, size_t memory_bytes, uint64_t now_ms) {
    terrane_client *self = memory_alloc(1, sizeof *self);
    self->network = desc->network;
    self->info = (terrane_info){.user = self->user,
                                .role = "",
                                .address = self->address.text,
                                .key = self->key.text,
                                .server_key = self->server_key.text,
                                .outage = "",
                                .disk_cache_trouble = self->disk_trouble.text};
    self->address = desc->address;
    self->is_on_loopback = desc->is_on_loopback;
    self->key = public_key_text(&desc->key.public_half);
    self->pages.requests = &self->outgoing.messages;
    self->pages.feeds = &self->feeds;
    list_append(&self->views, &self->sight.of_client, &self->sight);
    self->budget_bytes = memory_bytes ? memory_bytes : CLIENT_MEMORY_BYTES;
    uplink_desc own = *desc;
    if (!mailbox_open(&self->post)) {
        known_server_free(&own.expected);
        terrane_disconnect(self);
        return NULL;
    }
    own.post = &self->post;
    self->link = uplink_create(&own, now_ms);
    return self;
}

static void run_network(void *context) {
    terrane_client *self = context;
    while (!self->post.is_closing) {
        uplink_tick(self->link, clock_ms());
        self->network->wait(self->network, self->post.network_wake, NETWORK_TICK_MS);
    }
}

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
    return known_server_load(out->address.text, has_key || out->is_invited ? &pinned : NULL, &out->expected, why);
}

static status describe_uplink(const terrane_connect_desc *desc, uplink_desc *out, fault *why) {
    const char *name = arguments_text(desc->name);
    if (strlen(name) > PERSON_NAME_MAX_BYTES || !text_is_utf8(bytes_of_text(name))) {
        return FAIL(why, STATUS_INVALID, "a name must be UTF-8 of at most %d bytes", PERSON_NAME_MAX_BYTES);
    }
    if (desc->memory_bytes && desc->memory_bytes < CLIENT_MIN_MEMORY_BYTES)
        return FAIL(why, STATUS_INVALID, "the memory budget must be at least %zu MiB", CLIENT_MIN_MEMORY_BYTES / MIB);
    if (desc->disk_cache_bytes && desc->disk_cache_bytes < DISK_CACHE_MIN_BYTES)
        return FAIL(why, STATUS_INVALID, "the disk cache must be at least %zu MiB", DISK_CACHE_MIN_BYTES / MIB);
    out->reconnect_s = desc->reconnect_seconds == 0 ? RECONNECT_TIMEOUT_S : desc->reconnect_seconds;
    udp_address address;
    TRY(describe_server(desc, out, &address, why));
    TRY(identity_load_person(desc->identity, &out->key, why));
    identity_random_bytes(&out->client_id, sizeof out->client_id);
    snprintf(out->name, sizeof out->name, "%s", name);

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
    if (!arguments_read_sized(desc, &known, sizeof known, error)) return NULL;
    uplink_desc link = {0};
    fault why;
    bool described = describe_uplink(&known, &link, &why) == STATUS_OK;
    if (!described) known_server_free(&link.expected);
    fault disk_trouble = {""};
    char *disk_path = described ? find_disk_cache(&known, &disk_trouble) : NULL;
    link.disk = (stash_desc){disk_path, known.disk_cache_bytes, .threaded = true};
    terrane_client *self = described ? client_create(&link, known.memory_bytes, clock_ms()) : NULL;
    bool has_disk = disk_path != NULL;
    free(disk_path);
    if (!self) {
        client_refuse(error, "%s", described ? "too many files are open" : why.text);
        return NULL;
    }
    self->has_no_disk = !has_disk;
    self->disk_trouble = disk_trouble;
    self->network_thread = thread_start(run_network, self);
    return self;
}

void terrane_disconnect(terrane_client *client) {
    if (!client) return;
    client->post.is_closing = true;
    waker_ring(client->post.network_wake);
    if (client->network_thread) thread_join(client->network_thread);
    uplink_destroy(client->link);
    client->network->destroy(client->network);
    mailbox_close(&client->post);
    requests_free(client);
    inbox_free(&client->unread);
    viewpoints_free(client);
    while (client->holds.count) free(list_take(&client->holds));
    while (client->feeds.count) terrane_feed_destroy(list_first(&client->feeds));
    page_table_free(&client->pages);
    prediction_free(&client->ahead);
    texture_shelf_free(&client->textures);
    mission_destroy(client->objects);
    buffer_free(&client->outgoing.messages);
    free(client);
}

static void take_welcome(terrane_client *self, const message *welcome) {
    snprintf(self->user, sizeof self->user, "%s", welcome->text);
    text_make_printable(self->user);
    self->info.role = role_name((role)welcome->role);
    const pose *start = &welcome->spawn;
    self->info.spawn = (terrane_pose){start->x, start->y, start->z, start->heading, start->pitch};
}

static void take_report(terrane_client *self, const link_report *report) {
    terrane_info *info = &self->info;
    self->state = report->state;
    self->now_ms = report->now_ms;
    info->bytes_sent = report->bytes_sent;
    info->bytes_received = report->bytes_received;
    info->reconnections = report->reconnections;
    info->pages_from_disk = report->pages_from_disk;
    if (*info->role && !*info->server_key) self->server_key = public_key_text(&report->server_key);
    bool is_trying = report->is_offline && report->state != TERRANE_CLOSED;
    if (is_trying || report->state == TERRANE_CLOSED) {
        self->break_reason = report->reason;
        self->break_code = report->code;
        text_make_printable(self->break_reason.text);
    }
    info->outage = is_trying ? self->break_reason.text : "";
    info->outage_seconds = is_trying ? (double)(report->now_ms - report->offline_since_ms) / 1000 : 0;
    if (!self->has_no_disk) self->disk_trouble = report->disk_trouble;
}

/* False if it is malformed. */
static bool take_message(terrane_client *self, const message *received, size_t *work) {
    switch (received->type) {
    case MESSAGE_WELCOME:
        take_welcome(self, received);
        return true;
    case MESSAGE_STANDING:
        self->info.role = role_name((role)received->role);
        return true;
    case MESSAGE_MISSION:
    case MESSAGE_CHANGE:
        return object_mirror_take(self, received, work);
    case MESSAGE_PEOPLE:
    case MESSAGE_CHAT:
        company_take(&self->others, received);
        return true;
    default:
        requests_take_answer(self, received);
        return true;
    }
}

/* False if some are left for the next poll. */
static bool take_messages(terrane_client *self) {
    inbox *unread = &self->unread;
    wire_reader in = wire_open(buffer_bytes(&unread->messages));
    wire_read_raw(&in, self->read_bytes);
    size_t work = 0;
    for (message next; work++ < POLL_MAX_WORK && message_queue_next(&in, &next);) {
        if (take_message(self, &next, &work)) continue;
        self->post.is_closing = true;
        unread->link.state = TERRANE_CLOSED;
        unread->link.code = STATUS_MALFORMED;
        fault_write(&unread->link.reason, "disconnected: the server sent malformed objects");
        return true;
    }
    self->read_bytes = unread->messages.size - in.rest.size;
    return !wire_has_more(&in);
}

/* True if there was anything. The report comes last, so that no state is shown ahead of the objects that it implies. */
static bool take_news(terrane_client *self) {
    inbox *unread = &self->unread;
    if (!unread->messages.size) *unread = mailbox_take_incoming(&self->post);
    bool has_news = unread->arrivals.count || unread->messages.size;
    size_t cursor = 0;
    for (const arrival *each; (each = map_next(&unread->arrivals, &cursor));) page_table_accept(&self->pages, each);
    inbox_drop_arrivals(unread);
    if (!take_messages(self)) {
        waker_ring(self->post.caller_wake);
        return true;
    }
    take_report(self, &unread->link);
    inbox_free(unread);
    self->read_bytes = 0;
    return has_news;
}

void client_flush(terrane_client *self) {
    viewpoints_fit_budget(self);
    page_table_trim(&self->pages);
    self->info.memory_bytes = self->pages.resident_bytes + self->textures.bytes;
    mailbox_send(&self->post, &self->outgoing);
    self->info.pages = self->pages.resident_count;
    self->info.pages_pending = self->pages.entries.count - self->pages.resident_count;
    self->info.object_revision = self->object_revision;
    self->info.revision = self->pages.revision + self->object_revision + self->textures.arrivals;
}

bool client_world_has(const terrane_client *self, page_kind kind) {
    return kind == PAGE_HEIGHT || (kind == PAGE_SPLAT ? self->materials.has_splats : self->materials.has_colors);
}

terrane_state terrane_poll(terrane_client *client) {
    if (client->state == TERRANE_CLOSED) return TERRANE_CLOSED;
    uint64_t object_revision = client->object_revision;
    bool has_news = take_news(client);
    if (client->object_revision != object_revision) object_mirror_settle(client);
    if (client->state == TERRANE_RECONNECTING) object_mirror_offer(client);
    if (has_news) viewpoints_update(client);
    prediction_advance(client);
    company_advance(client);
    client_flush(client);
    return client->state;
}

void terrane_idle(terrane_client *client, int timeout_ms) {
    waker_wait(client->post.caller_wake, WAKER_NO_SOCKET, timeout_ms);
}

const char *terrane_close_reason(const terrane_client *client) {
    return client->state == TERRANE_CLOSED ? client->break_reason.text : "";
}

terrane_code terrane_close_code(const terrane_client *client) {
    return client->state == TERRANE_CLOSED ? client_code_of(client->break_code) : TERRANE_OK;
}

const terrane_info *terrane_get_info(const terrane_client *client) {
    return &client->info;
}

#include "stream/client.h"

#include "base/bounds.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/path.h"
#include "base/text.h"
#include "mission/mission_change.h"
#include "net/message_queue.h"
#include "net/udp_transport.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { NETWORK_TICK_MS = 10 }; /* for ENet's timers; packets and the caller wake the thread at once */

/* Queries come and go. The view leaves them this share of the budget, so that a small one does not cost it a level. */
enum { BUDGET_PER_HELD_BYTE = 16 };

bool client_refuse(terrane_error *error, const char *format, ...) {
    if (!error) return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    text_make_printable(error->text);
    return false;
}

terrane_client *client_create(const uplink_desc *desc, size_t memory_bytes, uint64_t now_ms) {
    terrane_client *self = memory_alloc(1, sizeof *self);
    self->network = desc->network;
    self->info =
        (terrane_info){.user = self->user, .role = "", .outage = "", .disk_cache_trouble = self->disk_trouble.text};
    self->pages.requests = &self->outgoing.messages;
    self->budget_bytes = memory_bytes ? memory_bytes : CLIENT_MEMORY_BYTES;
    if (!mailbox_open(&self->post)) {
        terrane_disconnect(self);
        return NULL;
    }
    uplink_desc own = *desc;
    own.post = &self->post;
    self->link = uplink_create(&own, now_ms);
    return self;
}

static void run_network(void *context) {
    terrane_client *self = context;
    while (!self->stopping) {
        uplink_tick(self->link, clock_ms());
        self->network->wait(self->network, self->post.network_wake, NETWORK_TICK_MS);
    }
}

static status describe_uplink(const terrane_connect_desc *desc, uplink_desc *out, fault *why) {
    const char *name = desc->name ? desc->name : "", *address_text = desc->address ? desc->address : DEFAULT_ADDRESS;
    if (strlen(name) > PERSON_NAME_MAX_BYTES || !text_is_utf8(bytes_of_text(name))) {
        return FAIL(why, STATUS_INVALID, "a name must be UTF-8 of at most %d bytes", PERSON_NAME_MAX_BYTES);
    }
    if (desc->memory_bytes && desc->memory_bytes < CLIENT_MIN_MEMORY_BYTES)
        return FAIL(why, STATUS_INVALID, "the memory budget must be at least %zu MiB", CLIENT_MIN_MEMORY_BYTES / MIB);
    if (desc->disk_cache_bytes && desc->disk_cache_bytes < DISK_CACHE_MIN_BYTES)
        return FAIL(why, STATUS_INVALID, "the disk cache must be at least %zu MiB", DISK_CACHE_MIN_BYTES / MIB);
    out->reconnect_s = desc->reconnect_seconds == 0 ? RECONNECT_TIMEOUT_S : desc->reconnect_seconds;
    udp_address address;
    TRY(udp_address_parse(address_text, &address, why));
    TRY(identity_load_person(desc->identity, &out->key, why));
    identity_random_bytes(&out->client_id, sizeof out->client_id);
    snprintf(out->name, sizeof out->name, "%s", name);
    snprintf(out->address, sizeof out->address, "%s", address_text);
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
    terrane_connect_desc known = {0};
    if (desc) memcpy(&known, desc, MIN(desc->size, sizeof known));
    uplink_desc link = {0};
    fault why = {"set the description's size to its sizeof"};
    bool described = (!desc || desc->size) && describe_uplink(&known, &link, &why) == STATUS_OK;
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
    client->stopping = true;
    waker_ring(client->post.network_wake);
    if (client->network_thread) thread_join(client->network_thread);
    uplink_destroy(client->link);
    client->network->destroy(client->network);
    mailbox_close(&client->post);
    requests_free(client);
    page_table_free(&client->pages);
    prediction_free(&client->ahead);
    texture_shelf_free(&client->textures);
    mission_destroy(client->objects);
    buffer_free(&client->outgoing.messages);
    free(client);
}

static bool take_changes(terrane_client *self, bytes changes) {
    wire_reader in = wire_open(changes);
    while (wire_has_more(&in)) {
        mission_change change = mission_change_read(&in);
        if (in.failed || mission_change_apply(&change, self->objects) != STATUS_OK) return false;
    }
    return true;
}

static bool take_objects(terrane_client *self, const message *received) {
    if (received->type == MESSAGE_MISSION) {
        mission *objects = mission_unpack(received->payload);
        if (!objects) return false;
        mission_destroy(self->objects);
        self->objects = objects;
    }
    self->object_revision++;
    self->objects_have_changed = received->type == MESSAGE_CHANGE;
    return received->type == MESSAGE_MISSION || take_changes(self, received->payload);
}

static void follow_objects(terrane_client *self) {
    const object *level = mission_find(self->objects, "Level");
    self->visible_m = level ? object_number(level, "visibleDistance") : 1;
    material_table_read(self->objects, &self->materials);
    surface_read_rules(self);
    texture_shelf_follow(self);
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
    bool is_trying = report->is_offline && report->state != TERRANE_CLOSED;
    if (is_trying || report->state == TERRANE_CLOSED) {
        self->break_reason = report->reason;
        text_make_printable(self->break_reason.text);
    }
    info->outage = is_trying ? self->break_reason.text : "";
    info->outage_seconds = is_trying ? (double)(report->now_ms - report->offline_since_ms) / 1000 : 0;
    if (!self->has_no_disk) self->disk_trouble = report->disk_trouble;
}

static void take_inbox(terrane_client *self, inbox *taken) {
    size_t cursor = 0;
    for (const arrival *each; (each = map_next(&taken->arrivals, &cursor));) page_table_accept(&self->pages, each);
    wire_reader in = wire_open(buffer_bytes(&taken->messages));
    for (message next; message_queue_next(&in, &next);) {
        if (next.type == MESSAGE_WELCOME) {
            take_welcome(self, &next);
        } else if (next.type == MESSAGE_DONE || next.type == MESSAGE_DATA || next.type == MESSAGE_SYNCED) {
            requests_take_answer(self, &next);
        } else if (next.type == MESSAGE_PEOPLE || next.type == MESSAGE_CHAT) {
            company_take(&self->others, &next);
        } else if (!take_objects(self, &next)) {
            self->stopping = true;
            taken->link.state = TERRANE_CLOSED;
            fault_write(&taken->link.reason, "disconnected: the server sent malformed objects");
            break;
        }
    }
    take_report(self, &taken->link);
}

static bool wants_textures(const terrane_client *self) {
    return self->sight.active && self->streams & TERRANE_STREAM_TEXTURES;
}

/* Textures take their share first, then held pages, then the view; spare pages have what is left. */
static bool share_budget(terrane_client *self) {
    size_t before = self->sight.budget_bytes, for_pages = self->budget_bytes - self->textures.bytes;
    size_t for_holds = MAX(self->pages.held_bytes, self->budget_bytes / BUDGET_PER_HELD_BYTE);
    self->pages.budget_bytes = for_pages;
    self->sight.budget_bytes = for_pages - MIN(for_pages, for_holds);
    return self->sight.budget_bytes != before;
}

static void update_pages(terrane_client *self) {
    if (!self->objects || self->state == TERRANE_CLOSED) return;
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
        self->sight.wants[kind] =
            kind == PAGE_HEIGHT || (self->streams & TERRANE_STREAM_SURFACE && client_world_has(self, kind));
    }
    view_update(&self->sight, &self->pages, self->visible_m);
    self->has_seen_ground |= self->sight.active && !self->sight.shown.pages_pending;
    if (wants_textures(self)) self->sight.shown.pages_pending += self->textures.awaited.count;
}

void client_flush(terrane_client *self) {
    if (share_budget(self)) update_pages(self);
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

void client_update_view(terrane_client *self) {
    share_budget(self);
    update_pages(self);
    size_t awaited = self->textures.awaited.count;
    texture_shelf_advance(self, wants_textures(self) && self->has_seen_ground);
    if (self->textures.awaited.count != awaited) update_pages(self);
}

static void offer_objects(terrane_client *self) {
    buffer packed = {0};
    mission_pack(self->objects, &packed);
    message_queue_push(
        &self->outgoing.messages,
        &(message){.type = MESSAGE_MISSION, .tree_count = self->object_revision, .payload = buffer_bytes(&packed)});
    buffer_free(&packed);
    self->objects_have_changed = false;
}

terrane_state terrane_poll(terrane_client *client) {
    if (client->state == TERRANE_CLOSED) return TERRANE_CLOSED;
    inbox taken = mailbox_take_incoming(&client->post);
    bool has_news = taken.arrivals.count || taken.messages.size;
    uint64_t object_revision = client->object_revision;
    take_inbox(client, &taken);
    if (client->object_revision != object_revision) follow_objects(client);
    inbox_free(&taken);
    if (client->state == TERRANE_RECONNECTING && client->objects_have_changed) offer_objects(client);
    if (has_news) client_update_view(client);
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

const terrane_info *terrane_get_info(const terrane_client *client) {
    return &client->info;
}

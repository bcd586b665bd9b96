/* How a client joins: its rights, and a welcome that holds all that the ground needs in order to be seen. */
#include "serve/server_state.h"

#include "base/log.h"
#include "base/shared.h"
#include "mission/mission_codec.h"
#include "serve/invitations.h"

#include <string.h>
#include <xxhash.h>

/* A world that cannot be written to is still served; its clients then take it for another after a restart. */
static uint64_t find_world_id(store *file) {
    uint64_t id;
    buffer stored = {0};
    fault why;
    if (store_get_setting(file, "id", &stored, &why) == STATUS_OK && stored.size == sizeof id) {
        memcpy(&id, stored.data, sizeof id);
    } else {
        identity_random_bytes(&id, sizeof id);
        if (store_put_setting(file, "id", (bytes){(const uint8_t *)&id, sizeof id}, &why) != STATUS_OK)
            log_line(LOG_WARNING, "cannot save the world's id: %s", why.text);
    }
    buffer_free(&stored);
    return id;
}

static void add_to_outline(mission *outline, const object *source, size_t *room_bytes) {
    if (!source || mission_get(outline, source->id)) return;
    buffer encoded = {0};
    object_write(&encoded, source);
    wire_reader in = wire_open(buffer_bytes(&encoded));
    if (encoded.size <= *room_bytes && object_read(&in, &outline->top)) *room_bytes -= encoded.size;
    buffer_free(&encoded);
}

/* The objects that give the ground its look: the level, the sun, the sky, materials and water. */
static void pack_outline(const mission *whole, buffer *out) {
    mission *outline = mission_create();
    size_t room_bytes = OUTLINE_MAX_BYTES;
    for (class_id kind = 0; kind < CLASS_COUNT; kind++) {
        const char *alias = schema_class(kind)->alias;
        if (alias) add_to_outline(outline, mission_find(whole, alias), &room_bytes);
    }
    for (const object *each = mission_next(&whole->top); each; each = mission_next(each)) {
        if (each->kind != CLASS_FOREIGN && !object_is_group(each) && !object_is_layer(each) && object_is_active(each))
            add_to_outline(outline, each, &room_bytes);
    }
    mission_pack(outline, out);
    mission_destroy(outline);
}

/* From here on, the connection hears of changes against the tree as it is now. */
static void *start_tree(connection *self) {
    server *host = self->host;
    if (!host->packed_objects) {
        buffer packed = {0};
        mission_pack(host->committed.objects, &packed);
        host->packed_objects = shared_create(packed.data, packed.size);
        host->objects_hash = XXH3_64bits(packed.data, packed.size);
        host->packed_outline.size = 0;
        buffer_free(&packed);
    }
    self->joined_at_edit = host->committed.last_edit;
    self->trees_sent++;
    self->has_missed_changes = false;
    return host->packed_objects;
}

void joining_note_objects_changed(server *host) {
    shared_release(host->packed_objects);
    host->packed_objects = NULL;
}

void joining_send_objects(connection *self) {
    deferred_start_tree(self, start_tree(self));
}

status joining_take_objects(connection *self, const message *asked, fault *why) {
    (void)asked;
    if (!self->may_ask_for_objects) return FAIL(why, STATUS_MALFORMED, "it asks for objects that it has been sent");
    self->may_ask_for_objects = false;
    joining_send_objects(self);
    return STATUS_OK;
}

static void send_welcome(connection *self) {
    server *host = self->host;
    if (!host->world_id) host->world_id = find_world_id(host->committed.file);
    if (!host->start_is_known) host->start = spawn_choose(&host->committed);
    host->start_is_known = true;

    const void *packed = start_tree(self);
    bytes tree = {packed, shared_size(packed)};
    bool is_whole = tree.size <= WELCOME_MAX_TREE_BYTES;
    if (!is_whole && !host->packed_outline.size) pack_outline(host->committed.objects, &host->packed_outline);
    self->may_ask_for_objects = !is_whole;
    const spawn *start = &host->start;
    session_send(
        self->talk,
        &(message){.type = MESSAGE_WELCOME,
                   .welcome = {self->rights, .spawn = {start->x, start->y, start->z, start->heading, start->pitch},
                               .name = self->name.text, .world_id = host->world_id, .tree_hash = host->objects_hash,
                               .is_whole = is_whole, .tree = is_whole ? tree : buffer_bytes(&host->packed_outline)}});
}

/* A client notices a break long before the server does. Its old connection must not get the answers to its edits. */
static connection *find_earlier(const connection *self, uint64_t client_id) {
    LIST_FOR_EACH (node, &self->host->connections) {
        connection *other = node->item;
        if (other != self && other->who && !other->dismissal && other->client_id == client_id &&
            public_key_equals(&other->who->key, session_remote_key(self->talk)))
            return other;
    }
    return NULL;
}

/* Whoever may not enter learns nothing of the names here, and an invitation is spent only on someone who does enter. */
static status admit(connection *self, const hello_message *hello, fault *why) {
    server *host = self->host;
    const public_key *key = session_remote_key(self->talk);
    store *file = host->committed.file;
    grant given = roster_grant_of(host->people, key);
    if (hello->secret.size) TRY(invitations_review(file, hello->secret, server_time_ms(host), &given, why));
    if (given.is_banned) return FAIL(why, STATUS_DENIED, BANNED_TEXT);
    if (given.rights == ROLE_NONE && host->desc.guest_role == ROLE_NONE)
        return FAIL(why, STATUS_DENIED,
                    "this server takes no guests, and does not know your key; ask for an invitation. If it is your "
                    "own, `terrane-server FILE.world --invite admin` makes one");
    if (host->joined_count >= (host->desc.max_clients ? host->desc.max_clients : SERVER_MAX_CLIENTS) &&
        given.rights != ROLE_ADMIN && !find_earlier(self, hello->client_id))
        return FAIL(why, STATUS_NETWORK, "%s", transport_refusal_text(REFUSAL_FULL));
    TRY(roster_choose_name(host->people, key, hello->name, &self->name, why));
    if (hello->secret.size) TRY(invitations_spend(host->people, key, given, why));
    self->who = roster_enter(host->people, key, &self->name, server_time_ms(host));
    self->rights = server_rights_of(host, self->who);
    if (hello->secret.size) managing_follow_grant(host, key);
    return STATUS_OK;
}

status joining_take_hello(connection *self, const hello_message *hello, fault *why) {
    server *host = self->host;
    TRY(admit(self, hello, why));
    self->client_id = hello->client_id;
    connection *earlier = find_earlier(self, hello->client_id);
    if (earlier) connection_dismiss(earlier, STATUS_NETWORK, "it has connected again");
    host->joined_count++;
    self->pages = watcher_create(host->cache, self->talk, &host->watching);
    send_welcome(self);
    log_line(LOG_INFO, "%s joined as %s, from %s with the key %.16s", self->name.text, role_name(self->rights),
             self->address, public_key_text(&self->who->key).text);
    return STATUS_OK;
}

/* How a client joins: its rights, and a welcome that holds all that the ground needs in order to be seen. */
#include "serve/server_state.h"

#include "base/log.h"
#include "base/text.h"
#include "mission/mission_codec.h"
#include "store/access_store.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static status find_rights(connection *self, fault *why) {
    int64_t stored = ROLE_NONE;
    const public_key *key = session_remote_key(self->talk);
    buffer grant = {0};
    status found =
        access_store_get(self->host->desc.served->file, ACCESS_GRANT, (bytes){key->bytes, KEY_BYTES}, &grant, why);
    if (grant.size) stored = grant.data[0];
    buffer_free(&grant);
    if (found != STATUS_OK && found != STATUS_NOT_FOUND) return found;
    self->rights =
        found == STATUS_OK && stored >= 0 && stored < ROLE_COUNT ? (role)stored : self->host->desc.guest_role;
    if (self->rights != ROLE_NONE) return STATUS_OK;
    return FAIL(why, STATUS_DENIED, "this server takes no guests; its operator can allow them with --guests");
}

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
static bytes start_tree(connection *self) {
    server *host = self->host;
    if (!host->packed_objects.size) {
        mission_pack(host->desc.served->objects, &host->packed_objects);
        host->objects_hash = XXH3_64bits(host->packed_objects.data, host->packed_objects.size);
        host->packed_outline.size = 0;
    }
    self->joined_at_edit = host->desc.served->last_edit;
    self->trees_sent++;
    return buffer_bytes(&host->packed_objects);
}

void connection_send_objects(connection *self) {
    deferred_start_tree(self, start_tree(self));
}

static void send_welcome(connection *self) {
    server *host = self->host;
    if (!host->world_id) host->world_id = find_world_id(host->desc.served->file);
    if (!host->start_is_known) host->start = spawn_choose(host->desc.served);
    host->start_is_known = true;

    bytes tree = start_tree(self);
    bool is_whole = tree.size <= WELCOME_MAX_TREE_BYTES;
    if (!is_whole && !host->packed_outline.size) pack_outline(host->desc.served->objects, &host->packed_outline);
    self->may_ask_for_objects = !is_whole;
    const spawn *start = &host->start;
    session_send(self->talk, LANE_CONTROL,
                 &(message){.type = MESSAGE_WELCOME,
                            .role = self->rights,
                            .spawn = {start->x, start->y, start->z, start->heading, start->pitch},
                            .text = self->name,
                            .world_id = host->world_id,
                            .hash = host->objects_hash,
                            .variant = is_whole,
                            .payload = is_whole ? tree : buffer_bytes(&host->packed_outline)});
}

/* A client notices a break long before the server does. Its old connection must not get the answers to its edits. */
static void replace_earlier(const connection *self) {
    LIST_FOR_EACH (node, &self->host->connections) {
        connection *other = node->item;
        other->is_replaced |= other->pages && other->client_id == self->client_id &&
                              memcmp(session_remote_key(other->talk), session_remote_key(self->talk), KEY_BYTES) == 0;
    }
}

status joining_take_hello(connection *self, const message *hello, fault *why) {
    if (*hello->text)
        snprintf(self->name, sizeof self->name, "%s", hello->text);
    else
        snprintf(self->name, sizeof self->name, "user-%.8s", public_key_text(session_remote_key(self->talk)).text);
    text_make_printable(self->name);
    TRY(find_rights(self, why));
    self->client_id = hello->client_id;
    replace_earlier(self);
    self->pages = watcher_create(self->host->cache, self->talk, &self->host->sent);
    send_welcome(self);
    log_line(LOG_INFO, "%s joined as %s", self->name, role_name(self->rights));
    return STATUS_OK;
}

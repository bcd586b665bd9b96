#include "serve/clients.h"

#include "base/log.h"
#include "base/memory.h"
#include "net/message_queue.h"

/* Memory is counted at this interval, and whenever that share of the budget may have been added. */
enum { COUNT_INTERVAL_MS = 100, COUNTS_PER_BUDGET = 16 };

typedef struct client {
    clients *all;
    list_node of_all, of_busy, of_account;
    intent who;
    attendee shown;
    buffer early; /* a message queue of what came before its welcome */

    /* Set on admission. */
    account *allowed;
    uint64_t world_id;
    tree_feed objects;

    /* Set by the welcome. */
    watcher *pages;
    scheduler *asked;
} client;

struct clients {
    services *server;
    size_t budget_bytes;
    uint64_t last_id, counted_ms;
    map by_id; /* an id is never used again */
    list all, busy;
};

clients *clients_create(services *server, size_t budget_bytes) {
    clients *self = memory_alloc(1, sizeof *self);
    *self = (clients){server, .budget_bytes = budget_bytes};
    return self;
}

static void wake(void *context) {
    client *self = context;
    if (!self->of_busy.owner) list_append(&self->all->busy, &self->of_busy, self);
}

static void tell_directory_of_leaving(services *server, const client_key *left) {
    dispatcher_query(server->threads, &(intent){.client = *left, .asked.type = MESSAGE_GOODBYE}, false);
}

/* Its connection is closed. The reason is empty if it is the peer that has gone. */
static void forget(client *self, status code, const char *reason) {
    services *server = self->all->server;
    if (self->allowed) {
        if (*reason && code != STATUS_OK)
            log_line(LOG_INFO, "disconnected %s: %s", self->who.name, reason);
        else
            log_line(LOG_INFO, "%s left", self->who.name);
        departure how = code == STATUS_OK       ? DEPARTURE_FINAL
                        : code == STATUS_DENIED ? DEPARTURE_BARRED
                                                : DEPARTURE_BROKEN;
        dispatcher_note_departure(server->threads, &self->who.client, how);
        tell_directory_of_leaving(server, &self->who.client);
        accounts_leave(&server->keys, self->allowed, &self->of_account);
    }
    people_leave(&server->online, &self->shown);
    scheduler_destroy(self->asked);
    watcher_destroy(self->pages);
    tree_feed_free(&self->objects);
    buffer_free(&self->early);
    list_remove(&self->of_all);
    list_remove(&self->of_busy);
    free(map_remove(&self->all->by_id, self->who.asker));
}

/* After STATUS_NETWORK it may come back. */
static void dismiss(client *self, status code, const char *reason) {
    connection_close(self->shown.link, code, reason);
    forget(self, code, reason);
}

void clients_destroy(clients *self, const char *reason) {
    while (self->all.count) dismiss(list_first(&self->all), STATUS_NETWORK, reason);
    map_free(&self->by_id, NULL);
    free(self);
}

static size_t memory_bytes_of(const client *self) {
    size_t held = connection_memory_bytes(self->shown.link) + self->early.capacity;
    return self->asked ? held + scheduler_get_load(self->asked).memory_bytes + watcher_memory_bytes(self->pages) : held;
}

static bool has_grown(const clients *self) {
    return self->server->grown_bytes > self->budget_bytes / COUNTS_PER_BUDGET;
}

static void check_memory(clients *self) {
    if (!has_grown(self) && self->server->now_ms - self->counted_ms < COUNT_INTERVAL_MS) return;
    self->server->grown_bytes = 0;
    self->counted_ms = self->server->now_ms;
    for (;;) {
        client *heaviest = NULL;
        size_t total = 0, most = 0;
        LIST_FOR_EACH (node, &self->all) {
            size_t own = memory_bytes_of(node->item);
            total += own;
            if (own > most) most = own, heaviest = node->item;
        }
        if (total <= self->budget_bytes || !heaviest) return;
        dismiss(heaviest, STATUS_NETWORK, "clients take too much of the server's memory, and this one the most");
    }
}

/* A client notices a break long before the server does. Its old connection must not get the answers to its edits. */
static client *find_earlier(const clients *self, const client_key *key) {
    const account *known = accounts_find(&self->server->keys, &key->person);
    for (const list_node *node = known ? known->clients.first : NULL; node; node = node->next) {
        if (((client *)node->item)->who.client.client_id == key->client_id) return node->item;
    }
    return NULL;
}

static void take_hello(clients *self, connection *link, const message *hello) {
    if (hello->type != MESSAGE_HELLO) {
        connection_close(link, STATUS_MALFORMED, "the first message must be a hello");
    } else if (!dispatcher_has_room(self->server->threads, MESSAGE_HELLO)) {
        connection_close(link, STATUS_NETWORK, transport_refusal_text(REFUSAL_FULL));
    } else {
        client *made = memory_alloc(1, sizeof *made);
        intent asked = {++self->last_id, {*connection_key(link), hello->hello.client_id}, .asked = *hello};
        *made = (client){self, .who = {asked.asker, .client = asked.client}, .shown = {&made->who, .link = link}};
        connection_set_owner(link, made);
        map_put(&self->by_id, asked.asker, made);
        list_append(&self->all, &made->of_all, made);
        dispatcher_query(self->server->threads, &asked, find_earlier(self, &asked.client));
    }
}

static void admit(client *self, const query *hello) {
    services *server = self->all->server;
    client *earlier = find_earlier(self->all, &self->who.client);
    if (earlier) dismiss(earlier, STATUS_NETWORK, "it has connected again");
    self->who = hello->from;
    self->who.asked = (message){0};
    self->world_id = hello->world_id;
    self->allowed = accounts_enter(&server->keys, &self->who.client.person, &self->of_account, self);
    self->objects = tree_feed_start(server->trees, self->shown.link);
    connection_admit(self->shown.link);
    wake(self);
    log_line(LOG_INFO, "%s joined as %s, from %s with the key %.16s", self->who.name, role_name(self->who.rights),
             connection_address(self->shown.link), public_key_text(&self->who.client.person).text);
}

static status take_notice(client *self, const message *received, fault *why) {
    switch (received->type) {
    case MESSAGE_WANT:
    case MESSAGE_HAVE:
        return watcher_want(self->pages, received, why);
    case MESSAGE_DROP:
        watcher_drop(self->pages, received->key);
        return STATUS_OK;
    case MESSAGE_CHECK:
        watcher_check(self->pages, received->key);
        return STATUS_OK;
    case MESSAGE_PRESENCE:
        people_move(&self->all->server->online, &self->shown, received->place);
        return STATUS_OK;
    case MESSAGE_OBJECTS:
        return tree_feed_ask(&self->objects) ? STATUS_OK
                                             : FAIL(why, STATUS_MALFORMED, "it asks for objects that it has been sent");
    case MESSAGE_GOODBYE:
        return FAIL(why, STATUS_NETWORK, "it gave up: %s", received->goodbye.reason);
    default:
        return FAIL(why, STATUS_MALFORMED, "message %d is not one that a client sends", received->type);
    }
}

/* False if the client is gone. */
static bool take_message(client *self, const message *received) {
    const message_row *row = &message_rows[received->type];
    bool has_left = received->type == MESSAGE_GOODBYE && received->goodbye.code == STATUS_OK;
    fault why = {"it has left"};
    status result = STATUS_OK;
    wake(self);
    if (!self->asked) message_queue_push(&self->early, received);
    if (self->early.size > STRANGER_MAX_BYTES) result = FAIL(&why, STATUS_LIMIT, "it does not wait for its welcome");
    if (self->asked && !has_left)
        result = row->sort == SORT_NOTICE || row->sender == FROM_SERVER ? take_notice(self, received, &why)
                                                                        : scheduler_take(self->asked, received, &why);
    bool stays = result == STATUS_OK && !has_left;
    if (!stays) dismiss(self, result, why.text);
    return stays;
}

void clients_take_event(clients *self, const gateway_event *event) {
    if (event->is_closed && event->owner)
        forget(event->owner, event->received.goodbye.code, event->received.goodbye.reason);
    if (!event->is_closed && event->owner) take_message(event->owner, &event->received);
    if (!event->is_closed && !event->owner) take_hello(self, event->link, &event->received);
    self->server->grown_bytes += event->size + WATCH_MEMORY_BYTES;
    check_memory(self);
}

void clients_take_outcome(clients *self, outcome *done) {
    client *asker = map_get(&self->by_id, done->asker);
    if (asker) scheduler_take_outcome(asker->asked, done); /* or it has left meanwhile */
    check_memory(self);
}

static void follow_standing(clients *self, const standing *changed) {
    account *known = accounts_find(&self->server->keys, &changed->key);
    for (list_node *node = known ? known->clients.first : NULL, *next; node; node = next) {
        client *each = node->item;
        next = node->next;
        if (changed->dismissal) {
            dismiss(each, STATUS_DENIED, changed->dismissal);
            continue;
        }
        if (changed->rights < each->who.rights)
            dispatcher_note_departure(self->server->threads, &each->who.client, DEPARTURE_BARRED);
        if (changed->rights != each->who.rights && each->asked)
            connection_send(each->shown.link, &(message){MESSAGE_STANDING, .grant.rights = changed->rights});
        each->who.rights = changed->rights;
    }
    self->server->online.has_changed = true;
}

void clients_take_answer(clients *self, answered_query *answered) {
    const query *done = &answered->work;
    if (done->changed.is_set) follow_standing(self, &done->changed);
    client *asker = map_get(&self->by_id, done->from.asker);
    if (done->from.asked.type != MESSAGE_HELLO) {
        if (asker) scheduler_take_answer(asker->asked, answered);
    } else if (done->result != STATUS_OK) {
        if (asker) dismiss(asker, done->result, done->why.text);
    } else if (asker) {
        admit(asker, done);
    } else {
        tell_directory_of_leaving(self->server, &done->from.client);
    }
    check_memory(self);
}

void clients_tell_of_objects(clients *self, bytes object_changes) {
    LIST_FOR_EACH (node, &self->all) {
        client *each = node->item;
        if (each->asked) tree_feed_tell(&each->objects, object_changes);
        if (tree_feed_is_behind(&each->objects)) wake(each);
    }
}

/* False if the client is gone. */
static bool try_welcome(client *self) {
    services *server = self->all->server;
    welcome_message welcome = {self->who.rights, .name = self->who.name, .world_id = self->world_id};
    if (!self->allowed || !tree_feed_welcome(&self->objects, welcome)) return true;
    people_enter(&server->online, &self->shown);
    self->pages = watcher_create(&(watcher_desc){server->pages, self->shown.link, &server->watching, wake, self});
    self->asked = scheduler_create(&(scheduler_desc){server, &self->shown, self->allowed, self->pages, &self->objects});
    buffer early = self->early;
    self->early = (buffer){0};
    bool stays = true;
    wire_reader in = wire_open(buffer_bytes(&early));
    for (message next; stays && message_queue_next(&in, &next);) stays = take_message(self, &next);
    buffer_free(&early);
    return stays;
}

/* Whoever has given the workers something to do goes to the back of the line, so that nobody keeps them to itself. */
size_t clients_serve(clients *self) {
    check_memory(self);
    list_node *node = self->busy.first;
    for (size_t left = self->busy.count; left && !has_grown(self); left--) {
        client *each = node->item;
        node = node->next;
        uint64_t jobs = page_cache_get_counters(self->server->pages).jobs;
        if ((!each->asked && !try_welcome(each)) || !each->asked) continue;
        if (!scheduler_serve(each->asked))
            list_remove(&each->of_busy);
        else if (page_cache_get_counters(self->server->pages).jobs != jobs)
            list_append(&self->busy, &each->of_busy, each);
    }
    check_memory(self);
    return self->busy.count;
}

client_census clients_take_census(const clients *self) {
    client_census all = {0};
    LIST_FOR_EACH (node, &self->all) {
        const client *each = node->item;
        if (!each->asked) continue;
        scheduler_load load = scheduler_get_load(each->asked);
        all.joined++;
        all.requests += load.waiting_count;
        all.uploads += load.upload_count;
        all.owed_pages += watcher_owed_count(each->pages);
        all.memory_bytes += memory_bytes_of(each);
        for (lane_id lane = 0; lane < LANE_COUNT; lane++)
            all.backlog_bytes += connection_backlog_bytes(each->shown.link, lane);
    }
    return all;
}

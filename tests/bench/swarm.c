#include "swarm.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"

enum {
    DRONES_PER_SOCKET = 25,
    MOVES_PER_S = 5,
    FLUSHES_PER_S = 100, /* without news, like a real client's network thread */
    REST_MS = 1,
    JOIN_AHEAD_PAGES = 2000,
    JOIN_PATIENCE_S = 5,
    VIEW_PATIENCE_S = 180, /* for all together */
    SETTLE_PATIENCE_S = 30,
    VERIFY_PATIENCE_S = 60, /* for each witness */
};

swarm *swarm_create(const swarm_desc *desc) {
    swarm *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->witnesses = memory_alloc(desc->witness_count, sizeof *self->witnesses);
    self->drone_count = desc->client_count - desc->witness_count;
    self->drones = memory_alloc(self->drone_count, sizeof *self->drones);
    self->now_s = clock_seconds();
    return self;
}

void swarm_destroy(swarm *self) {
    for (size_t i = 0; i < self->desc.witness_count; i++) terrane_disconnect(self->witnesses[i].client);
    for (size_t i = 0; i < self->started_count; i++) drone_free(&self->drones[i]);
    for (size_t i = 0; i < self->started_count; i += DRONES_PER_SOCKET) {
        self->drones[i].network->destroy(self->drones[i].network);
    }
    free(self->totals.confirmed_ms.items);
    free(self->seen_ms.items);
    free(self->witnesses);
    free(self->drones);
    free(self);
}

static place place_of(const swarm *self, size_t number) {
    return route_place(&self->square, (unsigned)number, self->now_s - self->moving_since_s);
}

/* Work that each of `count` does so often is spread evenly over time. This is how much is due since `since_s`. */
static uint64_t turns_due(const swarm *self, double since_s, size_t count, double per_s) {
    return (uint64_t)((self->now_s - since_s) * per_s * (double)count);
}

/* Witness number N goes along with drone number N. */
static void move_all(swarm *self) {
    size_t count = MAX(1, MAX(self->drone_count, self->desc.witness_count));
    uint64_t due = turns_due(self, self->moving_since_s, count, MOVES_PER_S);
    for (self->moves_made = MAX(self->moves_made + count, due) - count; self->moves_made < due; self->moves_made++) {
        size_t number = self->moves_made % count;
        if (number < self->desc.witness_count) witness_move(&self->witnesses[number], place_of(self, number));
        if (number < self->started_count && drone_is_ready(&self->drones[number])) {
            drone_move(&self->drones[number], place_of(self, number), self->visible_m);
            if (self->desc.shows_presence) drone_show_itself(&self->drones[number], place_of(self, number));
        }
    }
}

static void dab_all(swarm *self) {
    uint64_t due = turns_due(self, self->editing_since_s, self->desc.editor_count, self->desc.dabs_per_s);
    for (; self->dabs_made < due; self->dabs_made++) {
        size_t number = self->dabs_made % self->desc.editor_count;
        if (!drone_is_ready(&self->drones[number])) continue;
        witness *beside = number < self->desc.witness_count ? &self->witnesses[number] : NULL;
        place centre = beside ? witness_choose_spot(beside, place_of(self, number)) : place_of(self, number);
        if (drone_dab(&self->drones[number], centre) && beside) witness_note_dab(beside);
    }
}

static void serve_socket(drone *first, size_t count, bool flush_all) {
    transport *network = first->network;
    for (transport_event event; network->poll(network, &event);) drone_take_event(&first[event.peer], &event);
    for (drone *each = first; each < first + count; each++) {
        if (each->talk && (each->has_news || flush_all)) session_flush(each->talk);
        each->has_news = false;
    }
    network->flush(network);
}

static void tick(swarm *self) {
    clock_sleep_ms(REST_MS);
    double before_s = self->now_s;
    self->now_s = clock_seconds();
    self->awaited_page_seconds += (double)self->totals.pages_awaited * (self->now_s - before_s);
    if (self->moving_since_s > 0) move_all(self);
    if (self->editing_since_s > 0) dab_all(self);
    uint64_t flushes_due = turns_due(self, 0, 1, FLUSHES_PER_S);
    for (size_t i = 0; i < self->started_count; i += DRONES_PER_SOCKET) {
        serve_socket(&self->drones[i], MIN(DRONES_PER_SOCKET, self->started_count - i),
                     flushes_due > self->flushes_made);
    }
    self->flushes_made = flushes_due;
    for (size_t i = 0; i < self->desc.witness_count; i++) witness_tick(&self->witnesses[i], &self->seen_ms);
}

/* The witnesses go first, and learn of the world what drones cannot read. */
static status join_witnesses(swarm *self, fault *why) {
    for (size_t i = 0; i < self->desc.witness_count; i++) {
        TRY(witness_connect(&self->witnesses[i], &self->desc.server_address, &self->desc.key, why));
    }
    for (size_t i = 0; i < self->desc.witness_count; i++) {
        terrane_client *client = self->witnesses[i].client;
        while (client->state < TERRANE_READY) tick(self);
        if (client->state != TERRANE_READY) return FAIL(why, STATUS_NETWORK, "%s", terrane_close_reason(client));
    }
    const terrane_client *first = self->witnesses->client;
    terrane_pose start = terrane_get_info(first)->spawn;
    self->square = (route_area){start.x, start.y, self->desc.side_m, self->desc.speed_m_per_s};
    terrane_get_numbers(first, terrane_find_object(first, "Level"), "visibleDistance", &self->visible_m, 1);
    return STATUS_OK;
}

static status start_socket(swarm *self, fault *why) {
    size_t count = MIN(DRONES_PER_SOCKET, self->drone_count - self->started_count);
    transport *network;
    TRY(udp_transport_connect_many(&self->desc.server_address, count, &network, why));
    for (size_t end = self->started_count + count; self->started_count < end; self->started_count++) {
        identity key = self->desc.has_many_keys ? identity_generate() : self->desc.key;
        self->drones[self->started_count] = (drone){network, key, .totals = &self->totals};
    }
    return STATUS_OK;
}

static bool all_have_joined(const swarm *self) {
    for (const drone *each = self->drones; each < self->drones + self->started_count; each++) {
        if (!each->has_joined && !each->is_dropped) return false;
    }
    return true;
}

static void wait_until_let_in(swarm *self) {
    double end_s = self->now_s + JOIN_PATIENCE_S;
    while (self->now_s < end_s && !all_have_joined(self)) tick(self);
    for (size_t i = 0; i < self->started_count; i++) {
        drone *each = &self->drones[i];
        if (!each->has_joined && !each->is_dropped) drone_drop(each, "the server did not let it in");
        if (drone_is_ready(each) && !each->last_ticket) drone_move(each, place_of(self, i), self->visible_m);
    }
}

status swarm_join(swarm *self, fault *why) {
    TRY(join_witnesses(self, why));
    self->moving_since_s = self->now_s;
    double end_s = self->now_s + VIEW_PATIENCE_S;
    while (self->started_count < self->drone_count) {
        TRY(start_socket(self, why));
        wait_until_let_in(self);
        uint64_t max_awaited = self->started_count < self->drone_count ? JOIN_AHEAD_PAGES : self->drone_count / 10;
        while (self->now_s < end_s && self->totals.pages_awaited > max_awaited) tick(self);
    }
    return STATUS_OK;
}

void swarm_edit(swarm *self, double seconds) {
    for (self->editing_since_s = self->now_s; self->now_s < self->editing_since_s + seconds;) tick(self);
    self->editing_since_s = 0;
}

void swarm_settle(swarm *self) {
    self->moving_since_s = 0;
    double end_s = self->now_s + SETTLE_PATIENCE_S;
    while (self->now_s < end_s && self->totals.dabs_open) tick(self);
    for (size_t i = 0; i < self->desc.witness_count; i++) {
        end_s = self->now_s + VERIFY_PATIENCE_S;
        for (witness *each = &self->witnesses[i]; self->now_s < end_s && !each->has_verified; tick(self)) {
            witness_advance_verify(each);
        }
    }
}

#include "swarm_drone.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "net/records.h"

#include <math.h>
#include <terrane.h>

#define KEEP_FACTOR 1.2
enum { PRIORITIES_PER_LEVEL = 512 };

static uint64_t bit_of(page_key key) {
    return (uint64_t)1 << ((key.y & 7) * 8 + (key.x & 7));
}

static void stop_awaiting(drone *self, page_key key) {
    self->totals->pages_awaited -= (self->awaited[key.level] & bit_of(key)) != 0;
    self->awaited[key.level] &= ~bit_of(key);
}

static void note_refusal(drone_totals *totals, const char *reason) {
    if (!totals->dabs_refused++) fault_write(&totals->first_refusal, "%s", reason);
}

static void take_answer(drone *self, const message *answer) {
    if (self->answered_count == self->last_request) return;
    self->answered_count++;
    self->totals->dabs_open--;
    double taken_s = clock_seconds() - self->dab_sent_s[answer->request % DRONE_MAX_OPEN_DABS];
    if (answer->done.code == STATUS_OK)
        ARRAY_PUSH(&self->totals->confirmed_ms, 1000 * taken_s);
    else
        note_refusal(self->totals, answer->done.text);
}

static status handle(void *context, const message *received, fault *why) {
    drone *self = context;
    if (received->type == MESSAGE_GOODBYE) return FAIL(why, STATUS_NETWORK, "%s", received->goodbye.reason);
    if (received->type == MESSAGE_DONE) take_answer(self, received);
    if (received->type == MESSAGE_WELCOME) {
        self->totals->joined += !self->has_joined;
        self->has_joined = true;
    }
    self->totals->deltas += received->type == MESSAGE_DELTA;
    if (received->type == MESSAGE_PAGE) {
        page_key key = received->key;
        self->totals->pages++;
        if (rect_contains(self->watched[key.level], key.x, key.y)) stop_awaiting(self, key);
    }
    return STATUS_OK;
}

void drone_take_event(drone *self, const transport_event *event) {
    fault why = {"the connection was lost"};
    if (self->is_dropped) return;
    self->has_news = true;
    if (event->kind == TRANSPORT_CONNECTED) {
        self->talk =
            session_create(&(session_desc){self->network, event->peer, true, &self->key, handle, .context = self});
        message hello = {.type = MESSAGE_HELLO};
        identity_random_bytes(&hello.hello.client_id, sizeof hello.hello.client_id);
        session_send(self->talk, &hello);
        return;
    }
    self->totals->bytes += event->packet.size;
    if (event->kind == TRANSPORT_LOST || session_receive(self->talk, event->how, event->packet, &why) != STATUS_OK) {
        drone_drop(self, why.text);
    }
}

void drone_drop(drone *self, const char *reason) {
    if (!self->totals->dropped++) fault_write(&self->totals->first_drop, "%s", reason);
    self->is_dropped = true;
    for (int level = 0; level < PAGE_LEVELS; level++) {
        self->totals->pages_awaited -= (uint64_t)__builtin_popcountll(self->awaited[level]);
    }
    self->totals->dabs_open -= self->last_request - self->answered_count;
    session_destroy(self->talk);
    self->talk = NULL;
}

void drone_free(drone *self) {
    session_destroy(self->talk);
    free(self->dab_sent_s);
}

static rect pages_within(place eye, int32_t level, double samples) {
    double reach_m = samples * page_spacing_m(level);
    return page_range_holding(
        page_samples_spanning(level, (area){eye.x - reach_m, eye.y - reach_m, eye.x + reach_m, eye.y + reach_m}));
}

static void want(drone *self, page_key key, place eye) {
    area ground = page_key_area(key);
    double distance_m = hypot((ground.x0 + ground.x1) / 2 - eye.x, (ground.y0 + ground.y1) / 2 - eye.y);
    double priority = (PAGE_LEVELS - key.level) * PRIORITIES_PER_LEVEL + distance_m / page_spacing_m(key.level);
    session_send(self->talk, &(message){.type = MESSAGE_WANT,
                                        .want.key = key,
                                        .want.ticket = ++self->last_ticket,
                                        .want.priority = (uint32_t)priority});
    self->awaited[key.level] |= bit_of(key);
    self->totals->pages_awaited++;
}

static void move_level(drone *self, place eye, int32_t level, double reach) {
    rect before = self->watched[level];
    rect after = rect_union(pages_within(eye, level, reach),
                            rect_intersection(before, pages_within(eye, level, reach * KEEP_FACTOR)));
    for (page_key key = {PAGE_HEIGHT, level, 0, before.y0}; key.y < before.y1; key.y++) {
        for (key.x = before.x0; key.x < before.x1; key.x++) {
            if (rect_contains(after, key.x, key.y)) continue;
            session_send(self->talk, &(message){.type = MESSAGE_DROP, .key = key});
            stop_awaiting(self, key);
        }
    }
    for (page_key key = {PAGE_HEIGHT, level, 0, after.y0}; key.y < after.y1; key.y++) {
        for (key.x = after.x0; key.x < after.x1; key.x++) {
            if (!rect_contains(before, key.x, key.y)) want(self, key, eye);
        }
    }
    self->watched[level] = after;
}

void drone_move(drone *self, place eye, double visible_m) {
    for (int32_t level = 0; level < PAGE_LEVELS; level++) {
        double visible = visible_m / page_spacing_m(level);
        move_level(self, eye, level, MIN(TERRANE_VIEW_REACH, visible));
        if (visible <= TERRANE_VIEW_HORIZON) break;
    }
    self->has_news = true;
}

void drone_show_itself(drone *self, place eye) {
    session_send(self->talk,
                 &(message){MESSAGE_PRESENCE, .place.eye = {round_to_int32(eye.x * 100), round_to_int32(eye.y * 100)}});
}

bool drone_dab(drone *self, place centre) {
    if (self->last_request - self->answered_count == DRONE_MAX_OPEN_DABS) {
        note_refusal(self->totals, "the server had not answered the dabs before");
        return false;
    }
    if (!self->dab_sent_s) self->dab_sent_s = memory_alloc(DRONE_MAX_OPEN_DABS, sizeof *self->dab_sent_s);
    self->dab_sent_s[++self->last_request % DRONE_MAX_OPEN_DABS] = clock_seconds();
    brush_dab dab = {.tool = BRUSH_RAISE,
                     .x_mm = llround(centre.x * 1000),
                     .y_mm = llround(centre.y * 1000),
                     .radius_mm = DAB_RADIUS_M * 1000,
                     .amount_mm = DAB_RISE_M * 1000};
    session_send(self->talk, &(message){.type = MESSAGE_BRUSH, .request = self->last_request, .brush.dab = dab});
    self->totals->dabs_open++;
    self->has_news = true;
    return true;
}

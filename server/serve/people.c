/* Who is here, where they are, and what they say. */
#include "serve/server_state.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <xxhash.h>

#define CHAT_TERMS ((allowance_terms){CHAT_MAX_BURST, 1})

enum { CROWD_MS_A_PERSON = 2 }; /* a round costs the square of their number, so a crowd gets fewer */

typedef struct neighbour {
    const connection *other;
    double square_cm;
} neighbour;

/* Keys are told only to whoever asks. */
static void write_person(buffer *out, const connection *each, const connection *asker) {
    person_record_write(out,
                        &(person_record){each->id, each->name.text, each->rights, each == asker, each->has_presence,
                                         each->place, .key = asker ? record_key(each->who->key.bytes) : 0});
}

void people_answer_who(connection *self, const message *asked) {
    buffer rows = {0};
    LIST_FOR_EACH (node, &self->host->connections) {
        const connection *each = node->item;
        if (each->who && !each->dismissal) write_person(&rows, each, self);
    }
    connection_answer_with_data(self, asked->request, buffer_bytes(&rows));
    buffer_free(&rows);
}

void people_say(connection *self, const message *asked) {
    person *who = self->who;
    if (who->spoke_from == self->client_id && asked->request <= who->spoke_in) { /* sent again after a break */
        connection_answer(self, asked->request, STATUS_OK, 0, "");
        return;
    }
    if (!allowance_take(&who->chat, CHAT_TERMS, self->host->now_ms)) {
        connection_answer(self, asked->request, STATUS_LIMIT, 0, "you are talking too fast; wait a second");
        return;
    }

    who->spoke_from = self->client_id;
    who->spoke_in = asked->request;
    char *line = memory_copy_text(asked->chat.line);
    text_make_printable(line);
    LIST_FOR_EACH (node, &self->host->connections) {
        const connection *each = node->item;
        if (each->who && session_backlog_bytes(each->talk, LANE_CONTROL) <= NEWS_MAX_BACKLOG_BYTES)
            session_send(each->talk, &(message){.type = MESSAGE_CHAT, .chat = {self->name.text, line}});
    }
    free(line);
    connection_answer(self, asked->request, STATUS_OK, 0, "");
}

status people_take_presence(connection *self, const message *received, fault *why) {
    (void)why;
    self->place = received->place;
    self->has_presence = self->host->people_have_changed = true;
    return STATUS_OK;
}

/* Sorted by insertion, since few of a crowd come near enough to get in. Ids settle ties, so that the order holds still.
 */
static size_t find_nearest(const connection *self, const connection *const *shown, size_t shown_count,
                           neighbour *nearest) {
    size_t count = 0;
    for (size_t i = 0; i < shown_count; i++) {
        neighbour next = {shown[i], 0};
        for (int axis = 0; axis < 3; axis++) {
            double apart = (double)next.other->place.eye[axis] - self->place.eye[axis];
            next.square_cm += apart * apart;
        }
        size_t place = count;
        for (; next.other != self && place > 0; place--) {
            const neighbour *ahead = &nearest[place - 1];
            if (ahead->square_cm < next.square_cm ||
                (ahead->square_cm == next.square_cm && ahead->other->id < next.other->id))
                break;
            if (place < PRESENCE_MAX_PEOPLE) nearest[place] = *ahead;
        }
        if (next.other == self || place == PRESENCE_MAX_PEOPLE) continue;
        nearest[place] = next;
        count = MIN(count + 1, PRESENCE_MAX_PEOPLE);
    }
    return count;
}

void people_tick(server *host) {
    if (!host->people_have_changed || host->now_ms < host->people_due_ms) return;
    host->people_have_changed = false;
    connection *shown[TRANSPORT_MAX_PEERS];
    size_t count = 0;
    LIST_FOR_EACH (node, &host->connections) {
        if (((connection *)node->item)->has_presence) shown[count++] = node->item;
    }
    host->people_due_ms = host->now_ms + MAX(PRESENCE_INTERVAL_MS, count * CROWD_MS_A_PERSON);
    buffer rows = {0};
    for (size_t i = 0; i < count; i++, rows.size = 0) {
        neighbour nearest[PRESENCE_MAX_PEOPLE];
        size_t near_count = find_nearest(shown[i], (const connection *const *)shown, count, nearest);
        for (size_t n = 0; n < near_count; n++) write_person(&rows, nearest[n].other, NULL);
        uint64_t hash = rows.size ? XXH3_64bits(rows.data, rows.size) : 0;
        if (hash == shown[i]->people_hash) continue;
        if (session_backlog_bytes(shown[i]->talk, LANE_CONTROL) > DELTA_MAX_BACKLOG_BYTES) { /* it gets a later one */
            host->people_have_changed = true;
            continue;
        }
        shown[i]->people_hash = hash;
        session_send(shown[i]->talk, &(message){.type = MESSAGE_PEOPLE, .people = buffer_bytes(&rows)});
    }
    buffer_free(&rows);
}

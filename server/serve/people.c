#include "serve/people.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <xxhash.h>

enum { CROWD_MS_A_PERSON = 2 }; /* a round costs the square of their number, so a crowd gets fewer */

typedef struct neighbour {
    const attendee *other;
    double square_cm;
} neighbour;

/* Keys are told only to whoever asks. */
static void write_person(buffer *out, const attendee *each, const attendee *asker) {
    const intent *who = each->who;
    person_record_write(out, &(person_record){who->asker, who->name, who->rights, each == asker, each->has_presence,
                                              each->place, .key = asker ? record_key(who->client.person.bytes) : 0});
}

void people_enter(people *self, attendee *entering) {
    list_append(&self->present, &entering->node, entering);
}

void people_leave(people *self, attendee *leaving) {
    list_remove(&leaving->node);
    self->has_changed |= leaving->has_presence;
}

void people_move(people *self, attendee *moved, presence place) {
    moved->place = place;
    moved->has_presence = self->has_changed = true;
}

void people_write_all(const people *self, const attendee *asker, buffer *rows) {
    LIST_FOR_EACH (node, &self->present) write_person(rows, node->item, asker);
}

void people_say(const people *self, const attendee *speaker, const char *text) {
    char *line = memory_copy_text(text);
    text_make_printable(line);
    LIST_FOR_EACH (node, &self->present) {
        connection *link = ((attendee *)node->item)->link;
        if (connection_backlog_bytes(link, LANE_CONTROL) <= NEWS_MAX_BACKLOG_BYTES)
            connection_send(link, &(message){MESSAGE_CHAT, .chat = {speaker->who->name, line}});
    }
    free(line);
}

/* Sorted by insertion, since few of a crowd come near enough to get in. Ids settle ties, so that the order holds still.
 */
static size_t find_nearest(const attendee *self, const attendee *const *shown, size_t shown_count, neighbour *nearest) {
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
                (ahead->square_cm == next.square_cm && ahead->other->who->asker < next.other->who->asker))
                break;
            if (place < PRESENCE_MAX_PEOPLE) nearest[place] = *ahead;
        }
        if (next.other == self || place == PRESENCE_MAX_PEOPLE) continue;
        nearest[place] = next;
        count = MIN(count + 1, PRESENCE_MAX_PEOPLE);
    }
    return count;
}

void people_tick(people *self, uint64_t now_ms) {
    if (!self->has_changed || now_ms < self->due_ms) return;
    self->has_changed = false;
    attendee *shown[SERVER_MAX_CONNECTIONS];
    size_t count = 0;
    LIST_FOR_EACH (node, &self->present) {
        if (((attendee *)node->item)->has_presence && count < COUNT_OF(shown)) shown[count++] = node->item;
    }
    self->due_ms = now_ms + MAX(PRESENCE_INTERVAL_MS, count * CROWD_MS_A_PERSON);
    buffer rows = {0};
    for (size_t i = 0; i < count; i++, rows.size = 0) {
        neighbour nearest[PRESENCE_MAX_PEOPLE];
        size_t near_count = find_nearest(shown[i], (const attendee *const *)shown, count, nearest);
        for (size_t n = 0; n < near_count; n++) write_person(&rows, nearest[n].other, NULL);
        uint64_t hash = rows.size ? XXH3_64bits(rows.data, rows.size) : 0;
        if (hash == shown[i]->people_hash) continue;
        if (connection_backlog_bytes(shown[i]->link, LANE_CONTROL) >
            DELTA_MAX_BACKLOG_BYTES) { /* it gets a later one */
            self->has_changed = true;
            continue;
        }
        shown[i]->people_hash = hash;
        connection_send(shown[i]->link, &(message){.type = MESSAGE_PEOPLE, .people = buffer_bytes(&rows)});
    }
    buffer_free(&rows);
}

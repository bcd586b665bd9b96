#include "stream/client.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "net/message_queue.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

_Static_assert(sizeof((terrane_chat){0}.text) == CHAT_MAX_BYTES + 1, "terrane.h repeats this");

static void copy_printable(char *out, size_t size, bytes text) {
    snprintf(out, size, "%.*s", (int)text.size, text.size ? (const char *)text.data : "");
    text_make_printable(out);
}

/* Returns how many there were, up to `most`. */
static size_t read_people(bytes rows, terrane_person *out, size_t most) {
    size_t count = 0;
    for (wire_reader in = wire_open(rows); wire_has_more(&in) && count < most; count += !in.failed) {
        person_record row = person_record_read(&in);
        const presence *at = &row.place;
        out[count] = (terrane_person){
            row.id,
            "",
            role_name(row.rights),
            row.is_you,
            row.has_presence,
            row.is_banned,
            row.is_away,
            .presence = {{at->eye[0] / 100.0, at->eye[1] / 100.0, at->eye[2] / 100.0, at->heading, at->pitch},
                         at->brush[0] / 100.0,
                         at->brush[1] / 100.0,
                         at->brush_radius / 100.0}};
        if (row.key) snprintf(out[count].key, sizeof out->key, "%016" PRIx64, row.key);
        copy_printable(out[count].name, sizeof out->name, bytes_of_text(row.name));
    }
    return count;
}

void company_take(company *self, const message *received) {
    if (received->type == MESSAGE_PEOPLE) {
        self->near_count = read_people(received->people, self->near, PRESENCE_MAX_PEOPLE);
        return;
    }
    terrane_chat *line = &self->lines[self->line_count++ % CHAT_KEPT_LINES];
    line->number = self->line_count;
    copy_printable(line->name, sizeof line->name, bytes_of_text(received->chat.name));
    copy_printable(line->text, sizeof line->text, bytes_of_text(received->chat.line));
}

void *company_read_people(bytes rows, terrane_result *out) {
    enum { LEAST_ROW_BYTES = 11 };
    size_t most = MIN(rows.size / LEAST_ROW_BYTES, ROSTER_MAX_MEMBERS + ROSTER_MAX_GUESTS + SERVER_MAX_CLIENTS);
    terrane_person *people = memory_alloc(most, sizeof *people);
    out->person_count = read_people(rows, people, most);
    out->people = people;
    return people;
}

void *company_read_steps(bytes rows, terrane_result *out) {
    terrane_step *steps = memory_alloc(MIN(rows.size, HISTORY_MAX_STEPS), sizeof *steps);
    for (wire_reader in = wire_open(rows); wire_has_more(&in) && out->step_count < HISTORY_MAX_STEPS;
         out->step_count += !in.failed) {
        step_record row = step_record_read(&in);
        terrane_step *step = &steps[out->step_count];
        *step = (terrane_step){row.first_edit, row.last_edit, row.edit_count, row.time_ms,  .has_place = row.has_place,
                               row.is_undone,  row.place[0],  row.place[1],   row.place[2], row.place[3]};
        snprintf(step->key, sizeof step->key, "%016" PRIx64, row.key);
        copy_printable(step->user, sizeof step->user, bytes_of_text(row.name));
        copy_printable(step->what, sizeof step->what, bytes_of_text(row.what));
    }
    out->steps = steps;
    return steps;
}

void company_advance(terrane_client *client) {
    company *self = &client->others;
    if (self->reconnections != client->info.reconnections) { /* the new connection knows nothing of either side */
        self->reconnections = client->info.reconnections;
        self->has_news = self->shows_itself;
        self->near_count = 0;
    }
    bool is_due = !self->sent_ms || client->now_ms - self->sent_ms >= PRESENCE_INTERVAL_MS;
    if (!self->has_news || !is_due || client->state != TERRANE_READY) return;
    message_queue_push(&client->outgoing.messages, &(message){.type = MESSAGE_PRESENCE, .place = self->own});
    self->has_news = false;
    self->sent_ms = client->now_ms;
}

static int32_t centimetres(double metres) {
    return round_to_int32(clamp(metres, -WORLD_EXTENT_M, WORLD_EXTENT_M) * 100);
}

void terrane_set_presence(terrane_client *client, const terrane_presence *shown) {
    company *self = &client->others;
    const terrane_pose *eye = &shown->eye;
    presence own = {{centimetres(eye->x), centimetres(eye->y), centimetres(eye->z)},
                    round_to_int32(clamp(remainder(eye->heading, 360), -180, 180)),
                    round_to_int32(clamp(eye->pitch, -90, 90)),
                    .brush_radius = centimetres(clamp(shown->brush_radius, 0, BRUSH_MAX_RADIUS_MM / 1000.0))};
    if (own.brush_radius) own.brush[0] = centimetres(shown->brush_x), own.brush[1] = centimetres(shown->brush_y);
    self->has_news |= !self->shows_itself || memcmp(&own, &self->own, sizeof own) != 0;
    self->shows_itself = true;
    self->own = own;
    company_advance(client);
    client_flush(client);
}

const terrane_person *terrane_get_people(const terrane_client *client, size_t *count) {
    *count = client->others.near_count;
    return client->others.near;
}

terrane_request terrane_who(terrane_client *client, terrane_error *error) {
    return requests_send(client, (message){.type = MESSAGE_WHO}, error);
}

terrane_request terrane_say(terrane_client *client, const char *text, terrane_error *error) {
    if (!text || !*text || strlen(text) > CHAT_MAX_BYTES || !text_is_utf8(bytes_of_text(text)))
        return client_refuse(error, TERRANE_ERROR_INVALID, "say 1 to %d bytes of UTF-8", CHAT_MAX_BYTES);
    return requests_send(client, (message){.type = MESSAGE_SAY, .chat.line = text}, error);
}

const terrane_chat *terrane_next_chat(const terrane_client *client, uint64_t after) {
    const company *self = &client->others;
    if (after >= self->line_count) return NULL;
    return &self->lines[MAX(after, self->line_count - MIN(self->line_count, CHAT_KEPT_LINES)) % CHAT_KEPT_LINES];
}

terrane_request terrane_history(terrane_client *client, uint64_t before_edit, size_t count, terrane_error *error) {
    return requests_send(client,
                         (message){.type = MESSAGE_HISTORY,
                                   .history = {MIN(before_edit, INT64_MAX), (uint32_t)MIN(count, HISTORY_MAX_STEPS)}},
                         error);
}

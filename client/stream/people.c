/* The part of terrane.h about the other people. */
#include "stream/client.h"

#include "base/numbers.h"
#include "base/text.h"
#include "net/message_queue.h"

#include <math.h>
#include <string.h>

_Static_assert(sizeof((terrane_chat){0}.text) == CHAT_MAX_BYTES + 1, "terrane.h repeats this");

void people_take(people_state *self, const message *received) {
    if (received->type == MESSAGE_PEOPLE) {
        wire_reader in = wire_open(received->people);
        for (self->near_count = 0; wire_has_more(&in) && self->near_count < PRESENCE_MAX_PEOPLE;
             self->near_count += !in.failed)
            result_read_person(&in, &self->near[self->near_count]);
        return;
    }
    terrane_chat *line = &self->lines[self->line_count++ % CHAT_KEPT_LINES];
    line->number = self->line_count;
    result_copy_text(line->name, sizeof line->name, bytes_of_text(received->chat.name));
    result_copy_text(line->text, sizeof line->text, bytes_of_text(received->chat.line));
}

void people_note_reconnection(people_state *self) {
    self->has_news = self->shows_itself;
    self->near_count = 0;
}

void people_advance(terrane_client *client) {
    people_state *self = &client->people;
    bool is_due = !self->sent_ms || client->report.now_ms - self->sent_ms >= PRESENCE_INTERVAL_MS;
    if (!self->has_news || !is_due || client->state != TERRANE_READY) return;
    message_queue_push(&client->outgoing, &(message){.type = MESSAGE_PRESENCE, .place = self->own});
    self->has_news = false;
    self->sent_ms = client->report.now_ms;
}

static int32_t centimetres(double metres) {
    return round_to_int32(WITHIN_WORLD(metres) * 100);
}

void terrane_set_presence(terrane_client *client, const terrane_presence *shown) {
    people_state *self = &client->people;
    const terrane_pose *eye = &shown->eye;
    presence own = {{centimetres(eye->x), centimetres(eye->y), centimetres(eye->z)},
                    round_to_int32(clamp(remainder(eye->heading, 360), -180, 180)),
                    round_to_int32(clamp(eye->pitch, -90, 90)),
                    .brush_radius = centimetres(clamp(shown->brush_radius, 0, BRUSH_MAX_RADIUS_MM / 1000.0))};
    if (own.brush_radius) own.brush[0] = centimetres(shown->brush_x), own.brush[1] = centimetres(shown->brush_y);
    self->has_news |= !self->shows_itself || memcmp(&own, &self->own, sizeof own) != 0;
    self->shows_itself = true;
    self->own = own;
    people_advance(client);
    client_flush(client);
}

const terrane_person *terrane_get_people(const terrane_client *client, size_t *count) {
    *count = client->people.near_count;
    return client->people.near;
}

terrane_request terrane_who(terrane_client *client, terrane_error *error) {
    return client_send(client, (message){.type = MESSAGE_WHO}, error);
}

terrane_request terrane_say(terrane_client *client, const char *text, terrane_error *error) {
    if (!text || !*text || strlen(text) > CHAT_MAX_BYTES || !text_is_utf8(bytes_of_text(text)))
        return error_set(error, TERRANE_ERROR_INVALID, "say 1 to %d bytes of UTF-8", CHAT_MAX_BYTES);
    return client_send(client, (message){.type = MESSAGE_SAY, .chat.line = text}, error);
}

const terrane_chat *terrane_next_chat(const terrane_client *client, uint64_t after) {
    const people_state *self = &client->people;
    if (after >= self->line_count) return NULL;
    return &self->lines[MAX(after, self->line_count - MIN(self->line_count, CHAT_KEPT_LINES)) % CHAT_KEPT_LINES];
}

terrane_request terrane_history(terrane_client *client, uint64_t before_edit, size_t count, terrane_error *error) {
    return client_send(client,
                       (message){.type = MESSAGE_HISTORY,
                                 .history = {MIN(before_edit, INT64_MAX), (uint32_t)MIN(count, HISTORY_MAX_STEPS)}},
                       error);
}

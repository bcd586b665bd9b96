/* The part of terrane.h that asks the server for something and keeps the answer. */
#include "stream/client.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "net/message_queue.h"

#include <math.h>
#include <string.h>

enum { MAX_COUNTERS = 64 };

typedef struct open_request {
    bool is_edit, done;
    terrane_result result;
    terrane_counter *counters;
} open_request;

static void free_request(void *item) {
    if (item) free(((open_request *)item)->counters);
    free(item);
}

void requests_free(terrane_client *self) {
    map_free(&self->requests, free_request);
    free_request(self->taken);
}

static terrane_request open_one(terrane_client *self, bool is_edit, terrane_error *error) {
    if (self->state == TERRANE_CLOSED) return client_refuse(error, "%s", self->close_reason.text);
    if (self->state != TERRANE_READY) return client_refuse(error, "the client is still connecting");
    if (self->requests.count == CLIENT_MAX_REQUESTS) {
        return client_refuse(error, "%d requests are open; take their results first", CLIENT_MAX_REQUESTS);
    }
    open_request *opened = memory_alloc(1, sizeof *opened);
    opened->is_edit = is_edit;
    map_put(&self->requests, ++self->last_request, opened);
    return self->last_request;
}

static terrane_request send_request(terrane_client *self, message sent, terrane_error *error) {
    sent.request = open_one(self, sent.type == MESSAGE_BRUSH || sent.type == MESSAGE_SET, error);
    if (sent.request) message_queue_push(&self->outgoing.messages, &sent);
    client_flush(self);
    return sent.request;
}

static bool check_range(const char *what, double value, double low, double high, terrane_error *error) {
    if (value >= low && value <= high) return true;
    return client_refuse(error, "the brush's %s is %g; expected %.10g to %.10g", what, value, low, high);
}

terrane_request terrane_raise(terrane_client *client, const terrane_dab *dab, terrane_error *error) {
    terrane_dab known = {0};
    memcpy(&known, dab, MIN(dab->size, sizeof known));
    if (!check_range("x", known.x, -WORLD_EXTENT_M, WORLD_EXTENT_M, error) ||
        !check_range("y", known.y, -WORLD_EXTENT_M, WORLD_EXTENT_M, error) ||
        !check_range("radius", known.radius, BRUSH_MIN_RADIUS_MM / 1e3, BRUSH_MAX_RADIUS_MM / 1e3, error) ||
        !check_range("height", known.metres, -BRUSH_MAX_AMOUNT_MM / 1e3, BRUSH_MAX_AMOUNT_MM / 1e3, error) ||
        !check_range("hardness", known.hardness, 0, 1, error)) {
        return 0;
    }
    brush_dab sent = {.tool = BRUSH_RAISE,
                      .x_mm = llround(known.x * 1000),
                      .y_mm = llround(known.y * 1000),
                      .radius_mm = round_to_int32(known.radius * 1000),
                      .amount_mm = round_to_int32(known.metres * 1000),
                      .hardness = round_to_int32(known.hardness * BRUSH_FULL)};
    return send_request(client, (message){.type = MESSAGE_BRUSH, .object_id = known.layer, .dab = sent}, error);
}

terrane_request terrane_set_fields(terrane_client *client, terrane_id id, const char *const *fields,
                                   const char *const *values, size_t count, terrane_error *error) {
    buffer pairs = {0};
    for (size_t i = 0; i < count; i++) {
        wire_write_text(&pairs, fields[i]);
        wire_write_text(&pairs, values[i]);
    }
    message sent = {.type = MESSAGE_SET, .object_id = id, .payload = buffer_bytes(&pairs)};
    terrane_request request = 0;
    if (count && pairs.size <= SET_MAX_BYTES)
        request = send_request(client, sent, error);
    else
        client_refuse(error, "one edit sets at least one field, and at most %zu bytes of them", SET_MAX_BYTES);
    buffer_free(&pairs);
    return request;
}

terrane_request terrane_sync(terrane_client *client, terrane_error *error) {
    return send_request(client, (message){.type = MESSAGE_SYNC}, error);
}

terrane_request terrane_server_status(terrane_client *client, terrane_error *error) {
    return send_request(client, (message){.type = MESSAGE_STATUS}, error);
}

terrane_request terrane_verify(terrane_client *client, terrane_error *error) {
    if (client->running_verify && client->state == TERRANE_READY) {
        return client_refuse(error, "a verification is under way already");
    }
    client->running_verify = client->outgoing.verify_request = open_one(client, false, error);
    client_flush(client);
    return client->running_verify;
}

/* Lines of a name, a space and a number. */
static void read_counters(open_request *request, const char *text) {
    request->result.counters = request->counters = memory_alloc(MAX_COUNTERS, sizeof *request->counters);
    while (request->result.counter_count < MAX_COUNTERS) {
        terrane_counter *counter = &request->counters[request->result.counter_count];
        size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz_0123456789");
        if (!length || length >= sizeof counter->name || text[length] != ' ') return;
        char *end;
        memcpy(counter->name, text, length);
        counter->value = strtoull(text + length, &end, 10);
        if (*end != '\n') return;
        text = end + 1;
        request->result.counter_count++;
    }
}

void requests_take_answer(terrane_client *self, const message *answer) {
    if (answer->request == self->running_verify) self->running_verify = 0;
    open_request *request = map_get(&self->requests, answer->request);
    if (!request || request->done) return;
    request->done = true;
    request->result.ok = answer->status == STATUS_OK;
    request->result.edit = answer->edit;
    if (!request->result.ok)
        client_refuse(&request->result.error, "%s", answer->text);
    else if (*answer->text)
        read_counters(request, answer->text);
}

const terrane_result *terrane_take_result(terrane_client *client, terrane_request request) {
    open_request *found = map_get(&client->requests, request);
    if (!found || (!found->done && client->state != TERRANE_CLOSED)) return NULL;
    if (!found->done) {
        client_refuse(&found->result.error, "%s%s", client->close_reason.text,
                      found->is_edit ? "; the edit was not confirmed, and may or may not have been saved" : "");
    }
    free_request(client->taken);
    client->taken = map_remove(&client->requests, request);
    return &found->result;
}

void terrane_forget(terrane_client *client, terrane_request request) {
    free_request(map_remove(&client->requests, request));
}

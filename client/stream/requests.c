/* The part of terrane.h that asks the server for something and keeps the answer. */
#include "stream/client.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"
#include "net/message_queue.h"
#include "stream/arguments.h"

#include <string.h>

enum { MAX_COUNTERS = 64 };

typedef struct open_request {
    message_type type;
    bool done;
    terrane_result result;
    terrane_counter *counters;
    char *text;
    buffer data;
    void *rows; /* of its steps, people, areas, invitations or samples */
} open_request;

static void free_request(void *item) {
    open_request *request = item;
    if (!request) return;
    free(request->counters);
    free(request->text);
    free(request->rows);
    buffer_free(&request->data);
    free(request);
}

void requests_free(terrane_client *self) {
    map_free(&self->requests, free_request);
    free_request(self->taken);
}

static terrane_request open_one(terrane_client *self, message_type type, terrane_error *error) {
    if (self->state == TERRANE_CLOSED)
        return client_refuse(error, TERRANE_ERROR_NETWORK, "%s", self->break_reason.text);
    if (self->state == TERRANE_CONNECTING)
        return client_refuse(error, TERRANE_ERROR_NOT_READY, "the client is still connecting");
    if (self->requests.count == CLIENT_MAX_REQUESTS) {
        return client_refuse(error, TERRANE_ERROR_LIMIT, "%d requests are open; take their results first",
                             CLIENT_MAX_REQUESTS);
    }
    open_request *opened = memory_alloc(1, sizeof *opened);
    opened->type = type;
    opened->result.text = "";
    map_put(&self->requests, ++self->last_request, opened);
    return self->last_request;
}

terrane_request requests_send(terrane_client *self, message sent, terrane_error *error) {
    sent.request = open_one(self, sent.type, error);
    if (self->is_in_stroke && !self->stroke && message_rows[sent.type].sort == SORT_STROKE_EDIT)
        self->stroke = sent.request;
    sent.stroke = self->stroke;
    if (sent.request && sent.type == MESSAGE_SYNC) prediction_note_sync(&self->ahead, sent.request);
    if (sent.request) message_queue_push(&self->outgoing.messages, &sent);
    client_flush(self);
    return sent.request;
}

terrane_request terrane_sync(terrane_client *client, terrane_error *error) {
    return requests_send(client, (message){.type = MESSAGE_SYNC}, error);
}

terrane_request terrane_server_status(terrane_client *client, terrane_error *error) {
    return requests_send(client, (message){.type = MESSAGE_STATUS}, error);
}

terrane_request terrane_reload(terrane_client *client, bool force, terrane_error *error) {
    return requests_send(client, (message){.type = MESSAGE_RELOAD, .reload.force = force}, error);
}

terrane_request terrane_reload_upgrade(terrane_client *client, bool force, terrane_error *error) {
    return requests_send(client, (message){.type = MESSAGE_RELOAD, .reload = {force, true}}, error);
}

terrane_request terrane_snapshot(terrane_client *client, terrane_error *error) {
    return requests_send(client, (message){.type = MESSAGE_EXPORT}, error);
}

terrane_request terrane_fetch(terrane_client *client, const terrane_asset *asset, uint64_t part, terrane_error *error) {
    if (!asset) return client_refuse(error, TERRANE_ERROR_INVALID, "there is no asset to fetch");
    if (part > INT64_MAX) return client_refuse(error, TERRANE_ERROR_INVALID, "no asset has that many parts");
    return requests_send(
        client, (message){.type = MESSAGE_FETCH, .fetch = {part, .asset = {asset->bytes, sizeof asset->bytes}}}, error);
}

terrane_request terrane_sample_heights(terrane_client *client, int level, const double *places, size_t count,
                                       terrane_error *error) {
    _Static_assert(TERRANE_MAX_SAMPLES - SAMPLE_MAX_PLACES == 0, "terrane.h repeats this");
    bool is_valid = arguments_check_range("level", level, 0, PAGE_LEVELS - 1, error) &&
                    arguments_check_range("count", (double)count, 1, SAMPLE_MAX_PLACES, error);
    buffer encoded = {0};
    for (size_t i = 0; is_valid && i < 2 * count; i++) {
        is_valid = arguments_check_range(i % 2 ? "Y" : "X", places[i], -WORLD_EXTENT_M, WORLD_EXTENT_M, error);
        wire_write_double(&encoded, places[i]);
    }
    message asked = {.type = MESSAGE_SAMPLE, .sample = {(uint32_t)level, buffer_bytes(&encoded)}};
    terrane_request request = is_valid ? requests_send(client, asked, error) : 0;
    buffer_free(&encoded);
    return request;
}

static void *read_samples(bytes rows, terrane_result *out) {
    terrane_sample *samples = memory_alloc(SAMPLE_MAX_PLACES, sizeof *samples);
    for (wire_reader in = wire_open(rows); wire_has_more(&in) && out->sample_count < SAMPLE_MAX_PLACES;) {
        terrane_sample *next = &samples[out->sample_count];
        next->height = wire_read_double(&in);
        next->ground = wire_read_unsigned(&in, 1) ? TERRANE_HOLE : TERRANE_GROUND;
        out->sample_count += !in.failed;
    }
    out->samples = samples;
    return samples;
}

terrane_request terrane_verify(terrane_client *client, terrane_error *error) {
    if (client->running_verify && client->state != TERRANE_CLOSED) {
        return client_refuse(error, TERRANE_ERROR_NOT_READY, "a verification is under way already");
    }
    client->running_verify = client->outgoing.verify_request = open_one(client, MESSAGE_CHECK, error);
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

static char *copy_printable_lines(const char *text) {
    char *copy = memory_copy_text(text);
    for (char *line = copy, *end; line; line = end ? end + 1 : NULL) {
        end = strchr(line, '\n');
        if (end) *end = 0;
        text_make_printable(line);
        if (end) *end = '\n';
    }
    return copy;
}

void requests_take_answer(terrane_client *self, const message *answer) {
    if (answer->request == self->running_verify) self->running_verify = 0;
    prediction_take_answer(self, answer);
    open_request *request = map_get(&self->requests, answer->request);
    if (!request || request->done) return;
    done_message outcome = message_outcome(answer);
    bytes data = message_data(answer);
    request->done = true;
    request->result.ok = outcome.code == STATUS_OK;
    request->result.code = client_code_of(outcome.code);
    request->result.edit = outcome.edit;
    request->result.object = outcome.object_id;
    request->result.text = request->text = copy_printable_lines(outcome.text);
    buffer_append(&request->data, data.data, data.size);
    request->result.data = request->data.data;
    request->result.data_size = request->data.size;
    if (request->type == MESSAGE_AREAS) request->rows = rights_read_areas(data, &request->result);
    if (request->type == MESSAGE_INVITATIONS) request->rows = rights_read_invitations(data, &request->result);
    if (request->type == MESSAGE_WHO || request->type == MESSAGE_MEMBERS)
        request->rows = company_read_people(data, &request->result);
    if (request->type == MESSAGE_HISTORY) request->rows = company_read_steps(data, &request->result);
    if (request->type == MESSAGE_SAMPLE) request->rows = read_samples(data, &request->result);
    if (!request->result.ok)
        client_refuse(&request->result.error, request->result.code, "%s", outcome.text);
    else if (*outcome.text)
        read_counters(request, outcome.text);
}

const terrane_result *requests_peek(terrane_client *self, terrane_request request) {
    open_request *found = map_get(&self->requests, request);
    if (!found || (!found->done && self->state != TERRANE_CLOSED)) return NULL;
    if (found->done) return &found->result;
    found->result.code = TERRANE_ERROR_NETWORK;
    client_refuse(&found->result.error, found->result.code, "%s%s", self->break_reason.text,
                  message_is_edit(found->type) ? "; the edit was not confirmed, and may or may not have been saved"
                                               : "");
    return &found->result;
}

const terrane_result *terrane_take_result(terrane_client *client, terrane_request request) {
    static const terrane_result unknown = {
        .code = TERRANE_ERROR_NOT_FOUND,
        .error = {"there is no such request: it was not sent, or its result was taken or forgotten",
                  .code = TERRANE_ERROR_NOT_FOUND},
        .text = ""};
    if (!request || !map_get(&client->requests, request)) return &unknown;
    const terrane_result *result = requests_peek(client, request);
    if (!result) return NULL;
    free_request(client->taken);
    client->taken = map_remove(&client->requests, request);
    return result;
}

void terrane_forget(terrane_client *client, terrane_request request) {
    free_request(map_remove(&client->requests, request));
}

#include "stream/request_table.h"

#include "base/memory.h"
#include "net/message_queue.h"
#include "stream/error.h"

void request_table_free(request_table *self) {
    map_free(&self->results, result_destroy);
    result_destroy(self->taken);
}

terrane_request request_table_send(request_table *self, message sent, terrane_error *error) {
    if (self->close_reason) return error_set(error, TERRANE_ERROR_NETWORK, "%s", self->close_reason);
    if (sent.type == MAILBOX_VERIFY && self->running_verify)
        return error_set(error, TERRANE_ERROR_NOT_READY, "a verification is under way already");
    if (self->results.count == CLIENT_MAX_REQUESTS)
        return error_set(error, TERRANE_ERROR_LIMIT, "%d requests are open; take their results first",
                         CLIENT_MAX_REQUESTS);
    stored_result *opened = memory_alloc(1, sizeof *opened);
    *opened = (stored_result){sent.type, .shown.text = ""};
    sent.request = ++self->last_request;
    map_put(&self->results, sent.request, opened);
    if (sent.type == MAILBOX_VERIFY) self->running_verify = sent.request;
    if (self->is_in_stroke && !self->stroke && message_rows[sent.type].sort == SORT_STROKE_EDIT)
        self->stroke = sent.request;
    sent.stroke = self->stroke;
    message_queue_push(self->outgoing, &sent);
    return sent.request;
}

void request_table_take_answer(request_table *self, const message *answer) {
    if (answer->request == self->running_verify) self->running_verify = 0;
    stored_result *found = map_get(&self->results, answer->request);
    if (found && !found->is_done) result_read(found, answer);
}

void request_table_close(request_table *self, const char *reason) {
    self->close_reason = reason;
    size_t cursor = 0;
    for (stored_result *each; (each = map_next(&self->results, &cursor));) {
        if (each->is_done) continue;
        each->is_done = true;
        each->shown.code = TERRANE_ERROR_NETWORK;
        error_set(&each->shown.error, each->shown.code, "%s%s", reason,
                  message_is_edit(each->asked) ? "; the edit was not confirmed, and may or may not have been saved"
                                               : "");
    }
}

const terrane_result *request_table_peek(const request_table *self, terrane_request request) {
    const stored_result *found = map_get(&self->results, request);
    return found && found->is_done ? &found->shown : NULL;
}

const terrane_result *request_table_take(request_table *self, terrane_request request) {
    static const terrane_result unknown = {
        .code = TERRANE_ERROR_NOT_FOUND,
        .error = {"there is no such request: it was not sent, or its result was taken or forgotten",
                  .code = TERRANE_ERROR_NOT_FOUND},
        .text = ""};
    if (!request || !map_get(&self->results, request)) return &unknown;
    if (!request_table_peek(self, request)) return NULL;
    result_destroy(self->taken);
    self->taken = map_remove(&self->results, request);
    return &self->taken->shown;
}

void request_table_forget(request_table *self, terrane_request request) {
    result_destroy(map_remove(&self->results, request));
}

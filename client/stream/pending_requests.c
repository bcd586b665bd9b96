#include "stream/pending_requests.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "net/message_queue.h"

typedef struct pending_request {
    buffer encoded;
    message asked; /* points into it */
    bool is_looking;
    list_node of_all, of_unsent;
} pending_request;

static void free_request(void *item) {
    buffer_free(&((pending_request *)item)->encoded);
    free(item);
}

void pending_requests_free(pending_requests *self) {
    map_free(&self->by_request, free_request);
}

static void finish(pending_requests *self, pending_request *done, const message *answer) {
    message_queue_push(&self->news->messages, answer);
    list_remove(&done->of_all);
    list_remove(&done->of_unsent);
    self->bytes -= sizeof *done + done->encoded.size;
    free_request(map_remove(&self->by_request, done->asked.request));
}

static bool is_texture(const message *asked) {
    return asked->type == MESSAGE_FETCH && asked->fetch.yields_to_ground;
}

void pending_requests_add(pending_requests *self, const message *asked) {
    pending_request *added = memory_alloc(1, sizeof *added);
    message_encode(asked, &added->encoded);
    message_decode(buffer_bytes(&added->encoded), &added->asked);
    map_put(&self->by_request, asked->request, added);
    list_append(&self->all, &added->of_all, added);
    list_append(&self->unsent, &added->of_unsent, added);
    self->bytes += sizeof *added + added->encoded.size;

    if (self->bytes > CLIENT_MAX_UNANSWERED_BYTES) {
        done_message refusal = {STATUS_LIMIT,
                                .text = "too many requests are waiting for the server; this one was not sent"};
        finish(self, added, &(message){.type = MESSAGE_DONE, .request = asked->request, .done = refusal});
    } else if (is_texture(asked)) {
        added->is_looking = true;
        disk_cache_look_up(self->disk, asked);
    }
}

void pending_requests_send(pending_requests *self, session *server, bool pages_are_watched) {
    LIST_FOR_EACH (node, &self->unsent) {
        const pending_request *next = node->item;
        if (next->is_looking || (next->asked.type == MESSAGE_SYNC && !pages_are_watched)) continue;
        session_send(server, &next->asked);
        list_remove(node);
    }
}

void pending_requests_note_break(pending_requests *self) {
    LIST_FOR_EACH (node, &self->all)
        list_append(&self->unsent, &((pending_request *)node->item)->of_unsent, node->item);
}

status pending_requests_take_answer(pending_requests *self, const message *answer, fault *why) {
    pending_request *done = map_get(&self->by_request, answer->request);
    if (!done) return STATUS_OK;
    /* A caller may leave thousands of results untaken, so none may be larger than its request can need. */
    if (message_data(answer).size > message_rows[done->asked.type].max_data_bytes)
        return FAIL(why, STATUS_MALFORMED, "the server sent more data than was asked for");
    if (answer->type == MESSAGE_DATA && is_texture(&done->asked) && answer->data.size <= ASSET_PART_BYTES)
        disk_cache_put(self->disk, &done->asked, answer->data);
    finish(self, done, answer);
    return STATUS_OK;
}

void pending_requests_take_found(pending_requests *self, const message *asked, bytes content) {
    pending_request *waiting = map_get(&self->by_request, asked->request);
    if (!waiting) return;
    waiting->is_looking = false;
    if (content.size)
        finish(self, waiting, &(message){.type = MESSAGE_DATA, .request = asked->request, .data = content});
}

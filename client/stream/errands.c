#include "stream/errands.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "net/message_queue.h"

typedef struct errand {
    buffer encoded;
    message asked; /* points into it */
    bool is_looking;
    list_node of_all, of_unsent;
} errand;

static void free_errand(void *item) {
    buffer_free(&((errand *)item)->encoded);
    free(item);
}

void errands_free(errands *self) {
    map_free(&self->by_request, free_errand);
}

static void finish(errands *self, errand *done, const message *answer) {
    message_queue_push(&self->news->messages, answer);
    list_remove(&done->of_all);
    list_remove(&done->of_unsent);
    self->bytes -= sizeof *done + done->encoded.size;
    free_errand(map_remove(&self->by_request, done->asked.request));
}

static void refuse(errands *self, errand *refused, status code, const char *reason) {
    finish(self, refused,
           &(message){.type = MESSAGE_DONE, .request = refused->asked.request, .done = {code, .text = reason}});
}

static bool is_texture(const message *asked) {
    return asked->type == MESSAGE_FETCH && asked->fetch.yields_to_ground;
}

void errands_add(errands *self, const message *asked) {
    errand *added = memory_alloc(1, sizeof *added);
    message_encode(asked, &added->encoded);
    message_decode(buffer_bytes(&added->encoded), &added->asked);
    map_put(&self->by_request, asked->request, added);
    list_append(&self->all, &added->of_all, added);
    list_append(&self->unsent, &added->of_unsent, added);
    self->bytes += sizeof *added + added->encoded.size;

    if (self->bytes > CLIENT_MAX_UNANSWERED_BYTES) {
        refuse(self, added, STATUS_LIMIT, "too many requests are waiting for the server; this one was not sent");
    } else if (is_texture(asked)) {
        added->is_looking = true;
        stash_look_up(self->disk, asked);
    }
}

void errands_send(errands *self, session *server, bool pages_are_watched) {
    LIST_FOR_EACH (node, &self->unsent) {
        const errand *next = node->item;
        if (next->is_looking || (next->asked.type == MESSAGE_SYNC && !pages_are_watched)) continue;
        session_send(server, &next->asked);
        list_remove(node);
    }
}

void errands_note_break(errands *self) {
    LIST_FOR_EACH (node, &self->all) list_append(&self->unsent, &((errand *)node->item)->of_unsent, node->item);
}

status errands_take_answer(errands *self, const message *answer, fault *why) {
    errand *done = map_get(&self->by_request, answer->request);
    if (!done) return STATUS_OK;
    /* A caller may leave thousands of results untaken, so none may be larger than its request can need. */
    if (message_data(answer).size > message_rows[done->asked.type].max_data_bytes)
        return FAIL(why, STATUS_MALFORMED, "the server sent more data than was asked for");
    if (answer->type == MESSAGE_DATA && is_texture(&done->asked) && answer->data.size <= ASSET_PART_BYTES)
        stash_put(self->disk, &done->asked, answer->data);
    finish(self, done, answer);
    return STATUS_OK;
}

void errands_take_found(errands *self, const message *asked, bytes content) {
    errand *waiting = map_get(&self->by_request, asked->request);
    if (!waiting) return;
    waiting->is_looking = false;
    if (content.size)
        finish(self, waiting, &(message){.type = MESSAGE_DATA, .request = asked->request, .data = content});
}

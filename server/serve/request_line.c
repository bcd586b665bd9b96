#include "serve/request_line.h"

#include "net/message_queue.h"

void request_line_push(request_line *self, const message *asked) {
    message_queue_push(&self->requests, asked);
    self->count++;
}

size_t request_line_bytes(const request_line *self) {
    return self->requests.size - self->served_bytes;
}

void request_line_serve(request_line *self, bool (*take)(void *context, const message *asked), void *context) {
    if (!self->count) return;
    wire_reader in = wire_open(buffer_bytes(&self->requests));
    wire_read_raw(&in, self->served_bytes);
    for (message next; message_queue_next(&in, &next) && take(context, &next); self->count--)
        self->served_bytes = self->requests.size - in.rest.size;
    if (self->served_bytes < request_line_bytes(self)) return;
    buffer_remove_front(&self->requests, self->served_bytes);
    self->served_bytes = 0;
    if (!self->count) buffer_free(&self->requests);
}

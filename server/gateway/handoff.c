#include "gateway/handoff.h"

#include "net/message_queue.h"

#include <string.h>

#define IDLE_CAPACITY_BYTES (4 * MIB)

handoff handoff_open(waker *reader_wake) {
    return (handoff){reader_wake, .lock = mutex_create()};
}

void handoff_close(handoff *self) {
    mutex_destroy(self->lock);
    buffer_free(&self->gathered);
    buffer_free(&self->passed);
    buffer_free(&self->taken);
}

size_t handoff_add(handoff *self, connection *link, record_kind kind, const message *content) {
    buffer_append(&self->gathered, &(record){link, .kind = kind}, offsetof(record, encoded));
    size_t start = self->gathered.size;
    message_queue_push(&self->gathered, content ? content : &(message){0});
    return self->gathered.size - start;
}

static void swap(buffer *one, buffer *other) {
    buffer kept = *one;
    *one = *other;
    *other = kept;
}

size_t handoff_pass(handoff *self) {
    bool has_news = self->gathered.size;
    mutex_lock(self->lock);
    if (self->passed.size)
        buffer_append(&self->passed, self->gathered.data, self->gathered.size);
    else
        swap(&self->passed, &self->gathered);
    size_t waiting_bytes = self->passed.size;
    mutex_unlock(self->lock);
    self->gathered.size = 0;
    if (has_news) waker_ring(self->reader_wake);
    return waiting_bytes;
}

void handoff_take(handoff *self) {
    if (self->taken.capacity > IDLE_CAPACITY_BYTES) buffer_free(&self->taken);
    self->taken.size = 0;
    mutex_lock(self->lock);
    swap(&self->passed, &self->taken);
    mutex_unlock(self->lock);
    self->unread = wire_open(buffer_bytes(&self->taken));
}

bool handoff_next(handoff *self, record *out) {
    if (!wire_has_more(&self->unread)) return false;
    memcpy(out, wire_read_raw(&self->unread, offsetof(record, encoded)).data, offsetof(record, encoded));
    out->encoded = wire_read_blob(&self->unread, SIZE_MAX);
    return true;
}

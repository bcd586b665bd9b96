#include "stream/mailbox.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/shared.h"

bool mailbox_open(mailbox *self) {
    *self = (mailbox){.lock = mutex_create(), .network_wake = waker_create(), .caller_wake = waker_create()};
    return self->network_wake && self->caller_wake;
}

void mailbox_close(mailbox *self) {
    mutex_destroy(self->lock);
    waker_destroy(self->network_wake);
    waker_destroy(self->caller_wake);
    buffer_free(&self->outgoing);
    inbox_free(&self->incoming);
}

static void free_arrival(void *item) {
    if (item) shared_release(((arrival *)item)->samples);
    free(item);
}

void inbox_add_arrival(inbox *self, const arrival *added) {
    arrival *copy = memory_alloc(1, sizeof *copy);
    *copy = *added;
    shared_retain(copy->samples);
    free_arrival(map_put(&self->arrivals, page_key_id(added->key), copy));
}

void inbox_drop_arrivals(inbox *self) {
    map_free(&self->arrivals, free_arrival);
}

void inbox_free(inbox *self) {
    inbox_drop_arrivals(self);
    buffer_free(&self->messages);
}

void mailbox_send(mailbox *self, buffer *added) {
    if (!added->size) return;
    mutex_lock(self->lock);
    if (self->incoming.link.state != TERRANE_CLOSED && !self->is_closing)
        buffer_append(&self->outgoing, added->data, added->size);
    mutex_unlock(self->lock);
    added->size = 0;
    waker_ring(self->network_wake);
}

bool mailbox_deliver(mailbox *self, inbox *added, const link_report *report) {
    inbox *into = &self->incoming;
    size_t cursor = 0;
    mutex_lock(self->lock);
    bool has_news = added->arrivals.count || added->messages.size || report->state != into->link.state;
    for (const arrival *each; (each = map_next(&added->arrivals, &cursor));) inbox_add_arrival(into, each);
    bool has_room = !added->messages.size || into->messages.size <= CLIENT_MAX_UNPOLLED_BYTES;
    if (!into->messages.data) { /* spares a large tree a copy */
        into->messages = added->messages;
        added->messages = (buffer){0};
    }
    if (has_room) buffer_append(&into->messages, added->messages.data, added->messages.size);
    into->link = *report;
    mutex_unlock(self->lock);
    inbox_free(added);
    if (has_news) waker_ring(self->caller_wake);
    return has_room;
}

buffer mailbox_take_outgoing(mailbox *self) {
    mutex_lock(self->lock);
    buffer taken = self->outgoing;
    self->outgoing = (buffer){0};
    mutex_unlock(self->lock);
    return taken;
}

inbox mailbox_take_incoming(mailbox *self) {
    mutex_lock(self->lock);
    inbox taken = self->incoming;
    self->incoming.arrivals = (map){0};
    self->incoming.messages = (buffer){0};
    mutex_unlock(self->lock);
    return taken;
}

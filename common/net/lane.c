#include "net/lane.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "net/message_queue.h"

#define IDLE_CAPACITY_BYTES (32 * KIB)
enum { LENGTH_MAX_BYTES = 10 };

typedef enum segment_state { SEGMENT_UNDER_WAY, SEGMENT_LOST, SEGMENT_ARRIVED } segment_state;

typedef struct sent_segment {
    uint64_t position;
    uint32_t size;
    segment_state state;
} sent_segment;

/* Forgets the finished front of a stream, rarely enough that a long one is not moved again and again. Returns how
 * much went. */
static size_t compact(buffer *stream, size_t finished) {
    if (!finished || finished < stream->size - finished) return 0;
    buffer_remove_front(stream, finished);
    if (!stream->size && stream->capacity > IDLE_CAPACITY_BYTES) buffer_free(stream);
    return finished;
}

lane_sender lane_sender_start(uint64_t window) {
    return (lane_sender){.window = window, .segments = {.item_size = sizeof(sent_segment)}};
}

void lane_sender_free(lane_sender *self) {
    buffer_free(&self->stream);
    number_ring_free(&self->segments);
}

void lane_push(lane_sender *self, const message *added) {
    message_queue_push(&self->stream, added);
}

void lane_push_encoded(lane_sender *self, bytes added) {
    wire_write_blob(&self->stream, added);
}

void lane_release(lane_sender *self) {
    self->released = self->stream_start + self->stream.size;
}

size_t lane_unsent_bytes(const lane_sender *self) {
    return (size_t)(self->stream_start + self->stream.size - self->cut);
}

size_t lane_unsettled_bytes(const lane_sender *self) {
    return (size_t)(self->stream_start + self->stream.size - self->settled);
}

bool lane_has_segment(const lane_sender *self) {
    bool has_new = self->cut < self->released || lane_unsent_bytes(self) >= SEGMENT_MAX_BYTES;
    return self->lost_count || (has_new && self->segments.end - self->segments.first < self->window);
}

static void set_state(lane_sender *self, uint64_t number, segment_state state) {
    if (number < self->segments.first) return;
    sent_segment *changed = number_ring_at(&self->segments, number);
    if (changed->state == SEGMENT_ARRIVED) return;
    self->lost_count -= changed->state == SEGMENT_LOST;
    changed->state = state;
    if (state == SEGMENT_LOST) self->first_lost = self->lost_count++ ? MIN(self->first_lost, number) : number;
}

segment lane_take_segment(lane_sender *self) {
    uint64_t number = self->segments.end;
    sent_segment *taken;
    if (self->lost_count) {
        number = MAX(self->first_lost, self->segments.first);
        while ((taken = number_ring_at(&self->segments, number))->state != SEGMENT_LOST) number++;
        set_state(self, number, SEGMENT_UNDER_WAY);
        self->first_lost = number + 1;
    } else {
        taken = number_ring_push(&self->segments);
        *taken =
            (sent_segment){self->cut, (uint32_t)MIN(lane_unsent_bytes(self), SEGMENT_MAX_BYTES), SEGMENT_UNDER_WAY};
        self->cut += taken->size;
    }
    return (segment){number, {self->stream.data + (taken->position - self->stream_start), taken->size}};
}

void lane_note_arrived(lane_sender *self, uint64_t number) {
    set_state(self, number, SEGMENT_ARRIVED);
    for (number_ring *all = &self->segments; all->first < all->end; all->first++) {
        const sent_segment *oldest = number_ring_at(all, all->first);
        if (oldest->state != SEGMENT_ARRIVED) break;
        self->settled += oldest->size;
    }
    self->stream_start += compact(&self->stream, (size_t)(self->settled - self->stream_start));
}

void lane_note_lost(lane_sender *self, uint64_t number) {
    set_state(self, number, SEGMENT_LOST);
}

lane_receiver lane_receiver_start(uint64_t window, size_t max_message_bytes) {
    return (lane_receiver){window, max_message_bytes, .early = {.item_size = sizeof(void *)}};
}

void lane_receiver_free(lane_receiver *self) {
    for (uint64_t number = self->early.first; number < self->early.end; number++) {
        shared_release(*(void **)number_ring_at(&self->early, number));
    }
    number_ring_free(&self->early);
    buffer_free(&self->stream);
}

size_t lane_receiver_bytes(const lane_receiver *self) {
    return self->stream.capacity + (size_t)(self->early.end - self->early.first) * SEGMENT_MAX_BYTES;
}

bool lane_accept(lane_receiver *self, segment arrived) {
    number_ring *early = &self->early;
    if (!arrived.content.size || arrived.number >= early->first + self->window) return false;
    if (arrived.number < early->first) return true;
    while (early->end <= arrived.number) number_ring_push(early);
    if (arrived.number > early->first) {
        void **kept = number_ring_at(early, arrived.number);
        if (!*kept) *kept = shared_create(arrived.content.data, arrived.content.size);
        return true;
    }
    buffer_append(&self->stream, arrived.content.data, arrived.content.size);
    for (void *kept; ++early->first < early->end && (kept = *(void **)number_ring_at(early, early->first));) {
        buffer_append(&self->stream, kept, shared_size(kept));
        shared_release(kept);
    }
    return true;
}

status lane_next(lane_receiver *self, message *out) {
    self->read_bytes -= compact(&self->stream, self->read_bytes);
    size_t available = self->stream.size - self->read_bytes;
    if (!available) return STATUS_NOT_FOUND;
    wire_reader in = wire_open((bytes){self->stream.data + self->read_bytes, available});
    uint64_t size = wire_read_unsigned(&in, UINT64_MAX);
    if (in.failed) return available < LENGTH_MAX_BYTES ? STATUS_NOT_FOUND : STATUS_MALFORMED;
    if (size > self->max_message_bytes) return STATUS_LIMIT;
    if (size > in.rest.size) return STATUS_NOT_FOUND;
    bytes encoded = wire_read_raw(&in, (size_t)size);
    self->read_bytes = self->stream.size - in.rest.size;
    return message_decode(encoded, out) ? STATUS_OK : STATUS_MALFORMED;
}

#include "net/lane.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "net/message_queue.h"

enum { LENGTH_MAX_BYTES = 10 };

/* Both lanes use one key, so each has its own half of the nonces. */
static uint64_t nonce_for(const lane *self, uint64_t piece) {
    return (uint64_t)self->id << 63 | piece;
}

/* Forgets the finished front of a stream, rarely enough that a long one is not moved again and again. */
static void compact(buffer *stream, size_t *done) {
    if (*done < stream->size - *done) return;
    buffer_remove_front(stream, *done);
    *done = 0;
    if (!stream->size && stream->capacity > 4 * LANE_MAX_IN_FLIGHT_BYTES) buffer_free(stream);
}

void lane_free(lane *self) {
    buffer_free(&self->outgoing);
    buffer_free(&self->incoming);
}

void lane_push(lane *self, const message *added) {
    message_queue_push(&self->outgoing, added);
}

size_t lane_waiting_bytes(const lane *self) {
    return self->outgoing.size - self->outgoing_done;
}

size_t lane_send(lane *self, const noise_key *key, transport *network, uint32_t peer) {
    buffer sealed = {0};
    size_t sent = 0;
    while (lane_waiting_bytes(self)) {
        bytes piece = {self->outgoing.data + self->outgoing_done, MIN(lane_waiting_bytes(self), PIECE_MAX_BYTES)};
        size_t in_flight = network->unacknowledged_bytes(network, peer, self->id);
        if (in_flight + piece.size + NOISE_TAG_BYTES > LANE_MAX_IN_FLIGHT_BYTES) break;
        sealed.size = 0;
        noise_seal(key, nonce_for(self, self->pieces_sent++), piece, &sealed);
        network->send(network, peer, self->id, buffer_bytes(&sealed));
        self->outgoing_done += piece.size;
        sent += sealed.size;
    }
    compact(&self->outgoing, &self->outgoing_done);
    buffer_free(&sealed);
    return sent;
}

bool lane_accept(lane *self, const noise_key *key, bytes piece) {
    compact(&self->incoming, &self->incoming_done);
    return noise_open(key, nonce_for(self, self->pieces_received++), piece, &self->incoming);
}

status lane_next(lane *self, message *out) {
    size_t available = self->incoming.size - self->incoming_done;
    if (!available) return STATUS_NOT_FOUND;
    wire_reader in = wire_open((bytes){self->incoming.data + self->incoming_done, available});
    uint64_t size = wire_read_unsigned(&in, UINT64_MAX);
    if (in.failed) return available < LENGTH_MAX_BYTES ? STATUS_NOT_FOUND : STATUS_MALFORMED;
    if (size > self->max_message_bytes) return STATUS_LIMIT;
    if (size > in.rest.size) return STATUS_NOT_FOUND;
    bytes encoded = wire_read_raw(&in, (size_t)size);
    self->incoming_done = self->incoming.size - in.rest.size;
    return message_decode(encoded, out) ? STATUS_OK : STATUS_MALFORMED;
}

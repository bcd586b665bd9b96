/* A stream of messages each way, cut into sealed pieces that each fit a datagram.
 *
 * ENet has one queue for all channels, with no priority and no cancelling. So a lane hands it at most
 * LANE_MAX_IN_FLIGHT_BYTES, and the rest waits here, where it holds up no other lane. */
#pragma once

#include "net/message.h"
#include "net/noise.h"
#include "net/transport.h"

typedef struct lane {
    lane_id id;
    size_t max_message_bytes; /* of those that arrive */
    buffer outgoing, incoming;
    size_t outgoing_done, incoming_done; /* bytes at the front that are finished with */
    uint64_t pieces_sent, pieces_received;
} lane;

void lane_free(lane *self);

void lane_push(lane *self, const message *added);
size_t lane_waiting_bytes(const lane *self);

/* Sends as many pieces as may be in flight. Returns their bytes. */
size_t lane_send(lane *self, const noise_key *key, transport *network, uint32_t peer);

/* False if the piece was not sealed by the peer, for this lane, as its next one. */
bool lane_accept(lane *self, const noise_key *key, bytes piece);

/* STATUS_NOT_FOUND until a whole message is there. `out` is valid until the next lane_accept. */
status lane_next(lane *self, message *out);

/* Reliable, ordered packets between numbered peers, on two lanes. ENet provides it; tests bring their own, with a
 * clock that they control. One thread uses a transport. */
#pragma once

#include "base/buffer.h"
#include "base/waker.h"

/* Order holds within a lane only. */
typedef enum lane_id { LANE_CONTROL, LANE_BULK, LANE_COUNT } lane_id;

typedef enum transport_event_kind { TRANSPORT_CONNECTED, TRANSPORT_PACKET, TRANSPORT_LOST } transport_event_kind;

typedef struct transport_event {
    transport_event_kind kind;
    uint32_t peer; /* below SERVER_MAX_CLIENTS; used again after it is lost or dropped */
    lane_id lane;
    bytes packet; /* valid until the next poll */
} transport_event;

typedef struct transport transport;

struct transport {
    /* Never blocks. */
    bool (*poll)(transport *self, transport_event *event);

    void (*send)(transport *self, uint32_t peer, lane_id lane, bytes packet);
    size_t (*unacknowledged_bytes)(const transport *self, uint32_t peer, lane_id lane);

    /* Parts from the peer once what was sent has arrived. No more of its events follow. */
    void (*drop)(transport *self, uint32_t peer);

    /* Puts what was sent on the network. Once a tick. */
    void (*flush)(transport *self);

    /* Sleeps until there may be something to poll, `wake` is rung, or the time is up. */
    void (*wait)(transport *self, waker *wake, int timeout_ms);

    /* Tells the peers. Waits a moment for those that were dropped, and not at all for the others. */
    void (*destroy)(transport *self);
};

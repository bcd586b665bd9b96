/* Packets between numbered peers, and the clock by which they travel. One thread uses a transport. */
#pragma once

#include "base/buffer.h"
#include "base/waker.h"

enum { TRANSPORT_MAX_PEERS = 4095 };        /* some of them for telling clients that there is no room */
enum { TRANSPORT_MAX_PACKET_BYTES = 1172 }; /* in a datagram of at most 1,200 bytes, which fits through tunnels */

typedef enum delivery {
    DELIVERY_RELIABLE, /* once and in order, but slowly after a loss */
    DELIVERY_ONE_TRY,  /* at most once, in any order */
} delivery;

typedef enum transport_event_kind {
    TRANSPORT_CONNECTED,
    TRANSPORT_PACKET,
    TRANSPORT_LOST,
    TRANSPORT_TURNED_AWAY /* servers only; it never had a number */
} transport_event_kind;

/* Why a server turned a client away, where no GOODBYE can tell. The numbers travel on the wire: append only. */
typedef enum transport_refusal {
    REFUSAL_NONE,
    REFUSAL_FULL,
    REFUSAL_CROWDED_ADDRESS,
    REFUSAL_TOO_OFTEN,
    REFUSAL_DISMISSED
} transport_refusal;

typedef struct transport_event {
    transport_event_kind kind;
    uint32_t peer; /* below TRANSPORT_MAX_PEERS; used again after it is lost or dropped */
    delivery how;
    bytes packet;        /* valid until the next poll */
    const char *address; /* likewise; of a peer that has connected or was turned away, where the transport knows it */
    transport_refusal refusal; /* likewise, or of a server that is lost */
    bool is_nearly_full;       /* of a server to which a peer has connected: only the places for admins are left */
} transport_event;

typedef struct transport transport;

static inline const char *transport_refusal_text(transport_refusal refusal) {
    if (refusal == REFUSAL_DISMISSED) return "the server has sent this client away";
    if (refusal == REFUSAL_FULL) return "the server is full; try again later";
    if (refusal == REFUSAL_CROWDED_ADDRESS)
        return "too many clients are connected from one address (--max-per-address)";
    return refusal == REFUSAL_TOO_OFTEN ? "one address connects too often; wait a moment" : "the connection was lost";
}

struct transport {
    /* Monotonic. */
    uint64_t (*now_us)(const transport *self);

    /* Never blocks. */
    bool (*poll)(transport *self, transport_event *event);

    void (*send)(transport *self, uint32_t peer, delivery how, bytes packet);

    /* Parts from the peer once its reliable packets have arrived. No more of its events follow. The peer learns `why`
     * even if it misses the last words. */
    void (*drop)(transport *self, uint32_t peer, transport_refusal why);

    /* For a peer that has fallen silent, which a transport does not notice by itself. TRANSPORT_LOST follows. */
    void (*give_up)(transport *self, uint32_t peer);

    /* Clients only. Forgets the connection or the attempt at one, without an event, and connects afresh. An attempt
     * asks ever more rarely, so repeat this every second or two until TRANSPORT_CONNECTED comes. */
    void (*reconnect)(transport *self);

    /* Puts what was sent on the network. Once a tick. */
    void (*flush)(transport *self);

    /* Sleeps until there may be something to poll, `wake` is rung, or the time is up. */
    void (*wait)(transport *self, waker *wake, int timeout_ms);

    /* Tells the peers. Waits a moment for those that were dropped, and not at all for the others. */
    void (*destroy)(transport *self);
};

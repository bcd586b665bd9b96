#include "net/enet_internals.h"

#include "base/numbers.h"
#include "net/datagram_filter.h"

enum { SPARE_SLOTS = 64, HALF_OPEN_MS = 3000, NEVER_MS = 1 << 30 };

void enet_internals_take_over(ENetPeer *peer) {
    peer->mtu = DATAGRAM_MAX_BYTES;
    peer->packetThrottleDeceleration = 0;
    enet_peer_ping_interval(peer, NEVER_MS);
}

void enet_internals_sweep_half_open(ENetHost *host, enet_uint32 *swept_ms) {
    bool is_short = host->peerCount == TRANSPORT_MAX_PEERS;
    if (host->serviceTime - *swept_ms < (is_short ? HALF_OPEN_MS / 30 : HALF_OPEN_MS / 3)) return;
    *swept_ms = host->serviceTime;
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT && peer->earliestTimeout &&
            (is_short || host->serviceTime - peer->earliestTimeout > HALF_OPEN_MS)) {
            enet_peer_reset(peer);
        }
    }
}

void enet_internals_fit_slots(ENetHost *host, size_t slot_count) {
    size_t used = host->peerCount;
    while (used && host->peers[used - 1].state == ENET_PEER_STATE_DISCONNECTED) used--;
    host->peerCount = MIN(used + SPARE_SLOTS, slot_count);
}

void enet_internals_show_slots(ENetHost *host, size_t slot_count) {
    host->peerCount = slot_count;
}

bool enet_internals_frame(ENetPeer *to, bytes packet, size_t start, buffer *datagrams) {
    enet_uint16 header = ENET_HOST_TO_NET_16(
        (enet_uint16)(to->outgoingPeerID | to->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
    if (datagrams->size == start) buffer_append(datagrams, &header, sizeof header);
    if (datagrams->size - start + sizeof(ENetProtocolSendUnsequenced) + packet.size > DATAGRAM_MAX_BYTES) return false;
    to->outgoingUnsequencedGroup++;
    ENetProtocolSendUnsequenced command = {.header.command = ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED |
                                                             ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED,
                                           .unsequencedGroup = ENET_HOST_TO_NET_16(to->outgoingUnsequencedGroup),
                                           .dataLength = ENET_HOST_TO_NET_16((enet_uint16)packet.size)};
    buffer_append(datagrams, &command, sizeof command);
    buffer_append(datagrams, packet.data, packet.size);
    return true;
}

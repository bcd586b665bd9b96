/* A stock ENet host, which may send all that ENet can, against Terrane's transport. */
#include "net/transport.h"
#include "simulator/link_simulator.h"
#include "support/check.h"

#include <enet/enet.h>

typedef struct meeting {
    uint64_t now_ms;
    link_simulator *network;
    transport *listener;
    ENetHost *stock;
    ENetPeer *peer;
    size_t packets_heard, packets_echoed;
} meeting;

static void run(meeting *self, uint64_t duration_ms) {
    for (uint64_t end_ms = self->now_ms + duration_ms; self->now_ms < end_ms; self->now_ms++) {
        for (ENetEvent event; enet_host_service(self->stock, &event, 0) > 0; enet_packet_destroy(event.packet))
            self->packets_echoed += event.packet != NULL;
        for (transport_event event; self->listener->poll(self->listener, &event);) {
            self->packets_heard += event.kind == TRANSPORT_PACKET;
            if (event.kind == TRANSPORT_PACKET)
                self->listener->send(self->listener, event.peer, DELIVERY_ONE_TRY, event.packet);
        }
        self->listener->flush(self->listener);
    }
}

static meeting *meet(enet_uint32 incoming_bandwidth) {
    meeting *self = test_memory(sizeof *self);
    self->network = link_simulator_create(&self->now_ms, 1);
    self->listener = link_simulator_listen(self->network);
    link_simulator_place_next_host(self->network,
                                   link_simulator_add_link(self->network, (link_conditions){.delay_ms = 5}));
    self->stock = enet_host_create(NULL, 1, 1, incoming_bandwidth, 0);
    self->peer =
        enet_host_connect(self->stock, &(ENetAddress){ENET_HOST_TO_NET_32(0x7f000001), SIMULATED_SERVER_PORT}, 1, 0);
    run(self, 1100);
    assert_int_equal(self->peer->state, ENET_PEER_STATE_CONNECTED);
    return self;
}

static void part(meeting *self) {
    enet_host_destroy(self->stock);
    self->listener->destroy(self->listener);
    link_simulator_destroy(self->network);
}

static void send_packet(meeting *self, size_t size, enet_uint32 flags) {
    assert_int_equal(enet_peer_send(self->peer, 0, enet_packet_create(test_memory(size + 1), size, flags)), 0);
    run(self, 12);
}

TEST(fragments_and_sequenced_empty_or_oversized_packets_never_reach_enet_and_the_peer_stays) {
    meeting *both = meet(0);
    send_packet(both, 100, 0);
    send_packet(both, 0, ENET_PACKET_FLAG_UNSEQUENCED);
    both->peer->mtu = 600;
    send_packet(both, 1000, ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT);
    both->peer->mtu = 4096;
    send_packet(both, 4000, ENET_PACKET_FLAG_UNSEQUENCED);
    assert_int_equal(both->packets_heard, 0);
    send_packet(both, 1172, ENET_PACKET_FLAG_UNSEQUENCED);
    assert_int_equal(both->packets_heard, 1);
    both->peer->mtu = 600;
    send_packet(both, 1000, ENET_PACKET_FLAG_RELIABLE);
    assert_int_equal(both->packets_heard, 1);
    part(both);
}

TEST(a_connection_carries_at_most_64_reliable_packets) {
    meeting *both = meet(0);
    for (int i = 0; i < 70; i++) send_packet(both, 10, ENET_PACKET_FLAG_RELIABLE);
    assert_int_equal(both->packets_heard, 64);
    part(both);
}

TEST(a_peer_cannot_throttle_this_side) {
    meeting *both = meet(100);
    enet_peer_throttle_configure(both->peer, 1, 0, ENET_PEER_PACKET_THROTTLE_SCALE);
    for (int i = 0; i < 300; i++) send_packet(both, 1000, ENET_PACKET_FLAG_UNSEQUENCED);
    run(both, 20);
    assert_int_equal(both->packets_echoed, 300);
    part(both);
}

RUN_CASES(CASE(fragments_and_sequenced_empty_or_oversized_packets_never_reach_enet_and_the_peer_stays),
          CASE(a_connection_carries_at_most_64_reliable_packets), CASE(a_peer_cannot_throttle_this_side))

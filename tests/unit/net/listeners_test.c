/* Real sockets on loopback. A stock ENet reads what enet_internals.c has framed, and the system has cut up. */
#include "base/clock.h"
#include "net/udp_transport.h"
#include "support/check.h"

enum { LISTENERS = 3, CLIENTS = 24, PACKETS = 90 };

/* Small ones that share a datagram, then more full ones than a run holds, then sizes that end a run early. */
static bytes packet_number(size_t number) {
    static uint8_t content[TRANSPORT_MAX_PACKET_BYTES];
    size_t size = number < 10 ? number + 1 : number < 70 ? sizeof content : 500 + number * 397 % 600;
    for (size_t i = 0; i < size; i++) content[i] = (uint8_t)(number + i);
    return (bytes){content, size};
}

static void serve(transport *listener, size_t *connected) {
    for (transport_event event; listener->poll(listener, &event);) {
        assert_int_equal(event.kind, TRANSPORT_CONNECTED);
        ++*connected;
        for (size_t i = 0; i < PACKETS; i++) listener->send(listener, event.peer, DELIVERY_ONE_TRY, packet_number(i));
    }
    listener->flush(listener);
}

static transport *download(const udp_address *address, transport **listeners, size_t *connected) {
    transport *client;
    assert_ok(udp_transport_connect(address, &client, &why));
    size_t arrived = 0;
    for (uint64_t end_ms = clock_ms() + 60000; arrived < PACKETS; clock_sleep_ms(1)) {
        CHECK(clock_ms() < end_ms, "only %zu packets have come", arrived);
        for (transport_event event; client->poll(client, &event);) {
            if (event.kind == TRANSPORT_PACKET) assert_true(bytes_equal(event.packet, packet_number(arrived++)));
        }
        client->flush(client);
        for (size_t i = 0; i < LISTENERS; i++) serve(listeners[i], &connected[i]);
    }
    return client;
}

TEST(listeners_share_a_port_and_its_clients_and_each_packet_of_a_batch_arrives) {
    const char *const addresses[] = {"127.0.0.1:0", "0.0.0.0:0"};
    for (size_t n = 0; n < COUNT_OF(addresses); n++) {
        udp_address address, loopback;
        transport *listeners[LISTENERS], *others[LISTENERS], *clients[CLIENTS];
        size_t connected[LISTENERS] = {0};
        assert_ok(udp_address_parse(addresses[n], &address, &why));
        assert_ok(udp_transport_listen_many(&address, LISTENERS, listeners, &why));
        assert_ok(udp_address_parse(text_of("127.0.0.1:%d", address.port), &loopback, &why));
        for (size_t i = 0; i < CLIENTS; i++) clients[i] = download(&loopback, listeners, connected);
        assert_int_equal(connected[0] + connected[1] + connected[2], CLIENTS);
        for (size_t i = 0; i < LISTENERS; i++) assert_in_range(connected[i], 0, CLIENTS - 1);
        assert_int_equal(udp_transport_listen_many(&address, LISTENERS, others, &why), STATUS_NETWORK);
        assert_contains(why.text, "the port is in use");
        for (size_t i = 0; i < CLIENTS; i++) clients[i]->destroy(clients[i]);
        for (size_t i = 0; i < LISTENERS; i++) listeners[i]->destroy(listeners[i]);
    }
}

RUN_CASES(CASE(listeners_share_a_port_and_its_clients_and_each_packet_of_a_batch_arrives))

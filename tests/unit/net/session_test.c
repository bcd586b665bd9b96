#include "base/bounds.h"
#include "net/session.h"
#include "simulator/link_simulator.h"
#include "simulator/message_samples.h"
#include "simulator/mock_server.h"
#include "support/check.h"

enum { CLIENT, SERVER };

typedef struct side {
    identity key;
    transport *network;
    session *talk;
    size_t messages, losses;
    message_type last_type;
    buffer last_payload;
} side;

typedef struct pair {
    uint64_t now_ms;
    link_simulator *network;
    simulated_link *way;
    side sides[2];
} pair;

static status count_message(void *context, const message *received, fault *unused) {
    (void)unused;
    side *self = context;
    self->messages++;
    self->last_type = received->type;
    self->last_payload.size = 0;
    if (received->type == MESSAGE_MISSION)
        buffer_append(&self->last_payload, received->mission.piece.data, received->mission.piece.size);
    return STATUS_OK;
}

static pair *pair_create(link_conditions link) {
    pair *self = test_memory(sizeof *self);
    self->network = link_simulator_create(&self->now_ms, 1);
    self->way = link_simulator_add_link(self->network, link);
    self->sides[SERVER] = (side){identity_generate(), .network = link_simulator_listen(self->network)};
    self->sides[CLIENT] = (side){identity_generate(), .network = link_simulator_connect(self->network, self->way)};
    return self;
}

static void pair_destroy(pair *self) {
    for (side *each = self->sides; each < self->sides + 2; each++) {
        session_destroy(each->talk);
        buffer_free(&each->last_payload);
        each->network->destroy(each->network);
    }
    link_simulator_destroy(self->network);
}

/* With `intercepted`, stops at the first packet and copies it there instead of handing it over. */
static void side_tick(side *self, bool is_client, buffer *intercepted) {
    for (transport_event event; self->network->poll(self->network, &event);) {
        if (event.kind == TRANSPORT_PACKET && intercepted) {
            buffer_append(intercepted, event.packet.data, event.packet.size);
            return;
        }
        if (event.kind == TRANSPORT_PACKET) {
            assert_ok(session_receive(self->talk, event.how, event.packet, &why));
            continue;
        }
        session_destroy(self->talk);
        self->losses += event.kind == TRANSPORT_LOST;
        session_desc desc = {self->network, event.peer, is_client, &self->key, count_message, .context = self};
        self->talk = event.kind == TRANSPORT_CONNECTED ? session_create(&desc) : NULL;
    }
    if (self->talk) session_flush(self->talk);
    self->network->flush(self->network);
}

static void pair_run(pair *self, uint64_t duration_ms) {
    for (uint64_t end_ms = self->now_ms + duration_ms; self->now_ms < end_ms; self->now_ms++) {
        for (int i = 0; i < 2; i++) side_tick(&self->sides[i], i == CLIENT, NULL);
    }
}

/* The next packet on its way to one side, taken off the network. */
static buffer intercept(pair *self, int receiver) {
    buffer copy = {0};
    while (!copy.size) {
        CHECK(self->now_ms++ < 10000, "no packet comes");
        for (int i = 0; i < 2; i++) side_tick(&self->sides[i], i == CLIENT, i == receiver ? &copy : NULL);
    }
    return copy;
}

static const link_conditions quick = {.delay_ms = 10};

static bytes random_payload(size_t size) {
    uint8_t *content = test_memory(size);
    uint64_t seed = 1;
    for (size_t i = 0; i < size; i++) content[i] = (uint8_t)random_below(&seed, 256);
    return (bytes){content, size};
}

static void send_status(side *from) {
    session_send(from->talk, &(message){.type = MESSAGE_STATUS});
}

TEST(each_side_learns_the_others_key_and_a_large_message_survives_every_fault) {
    pair *both = pair_create((link_conditions){
        .delay_ms = 10, .jitter_ms = 5, .loss = 0.2, .reordering = 0.3, .reorder_ms = 40, .duplication = 0.2});
    pair_run(both, 3000);
    bytes large = random_payload(MIB);
    session_send(both->sides[SERVER].talk, &(message){.type = MESSAGE_MISSION, .mission.piece = large});
    pair_run(both, 60000);
    assert_int_equal(both->sides[CLIENT].messages, 1);
    assert_true(bytes_equal(buffer_bytes(&both->sides[CLIENT].last_payload), large));
    assert_int_equal(session_backlog_bytes(both->sides[SERVER].talk, LANE_BULK), 0);
    for (int i = 0; i < 2; i++) {
        assert_memory_equal(session_remote_key(both->sides[i].talk), &both->sides[1 - i].key.public_half, KEY_BYTES);
    }
    pair_destroy(both);
}

TEST(the_first_message_arrives_after_two_and_a_half_round_trips) {
    pair *both = pair_create((link_conditions){.delay_ms = 50});
    pair_run(both, 110);
    send_status(&both->sides[CLIENT]);
    pair_run(both, 145);
    assert_int_equal(both->sides[SERVER].messages, 1);
    pair_destroy(both);
}

TEST(another_protocol_version_is_refused_naming_both) {
    pair *both = pair_create(quick);
    buffer first = intercept(both, SERVER);
    assert_memory_equal(first.data, "Terrane", 8);
    assert_int_equal(first.data[8], PROTOCOL_VERSION);
    first.data[8] = 1;
    assert_int_equal(session_receive(both->sides[SERVER].talk, DELIVERY_RELIABLE, buffer_bytes(&first), &why),
                     STATUS_UNSUPPORTED);
    assert_contains(
        why.text, "the client speaks protocol version 1 and this server speaks version 2; the client must be updated");

    buffer refusal = intercept(both, CLIENT);
    assert_int_equal(refusal.size, 9);
    refusal.data[8] = 1;
    assert_int_equal(session_receive(both->sides[CLIENT].talk, DELIVERY_RELIABLE, buffer_bytes(&refusal), &why),
                     STATUS_UNSUPPORTED);
    assert_contains(
        why.text, "the server speaks protocol version 1 and this client speaks version 2; the server must be updated");
    refusal.data[8] = 99;
    assert_int_equal(session_receive(both->sides[CLIENT].talk, DELIVERY_RELIABLE, buffer_bytes(&refusal), &why),
                     STATUS_UNSUPPORTED);
    assert_contains(why.text, "version 99 and this client speaks version 2; the client must be updated");
    buffer_free(&first);
    buffer_free(&refusal);
    pair_destroy(both);
}

static void hand_over(side *target, bytes packet) {
    assert_ok(session_receive(target->talk, DELIVERY_ONE_TRY, packet, &why));
}

TEST(altered_cut_reflected_and_replayed_pieces_deliver_nothing_and_do_no_harm) {
    pair *both = pair_create(quick);
    side *client = &both->sides[CLIENT], *host = &both->sides[SERVER];
    pair_run(both, 100);
    session_send(host->talk, &(message){.type = MESSAGE_GOODBYE, .goodbye.reason = "in the clear"});
    buffer packet = intercept(both, CLIENT);
    assert_null(memmem(packet.data, packet.size, "clear", 5));
    for (size_t bit = 0; bit < 8 * packet.size; bit++) {
        packet.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        hand_over(client, buffer_bytes(&packet));
        packet.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        hand_over(client, (bytes){packet.data, bit / 8});
    }
    hand_over(host, buffer_bytes(&packet));
    assert_int_equal(client->messages + host->messages, 0);

    hand_over(client, buffer_bytes(&packet));
    both->way->conditions.is_down = true;
    pair_run(both, 2000);
    hand_over(client, buffer_bytes(&packet));
    assert_int_equal(client->messages, 1);
    pair_run(both, SERVER_MAX_SILENCE_MS - 2000 + 10);
    assert_int_equal(client->losses, 1); /* a replay is no sign of life */
    buffer_free(&packet);
    pair_destroy(both);
}

TEST(a_control_message_overtakes_the_bulk_lane_but_cannot_starve_it) {
    pair *both = pair_create((link_conditions){.delay_ms = 20, .mbit_per_s = 8}); /* a megabyte a second */
    side *client = &both->sides[CLIENT], *host = &both->sides[SERVER];
    pair_run(both, 200);
    message large = {.type = MESSAGE_MISSION, .mission.piece = random_payload(1500000)};
    session_send(host->talk, &large);
    assert_int_equal(session_room_bytes(host->talk, LANE_BULK), 0);
    pair_run(both, 1000);
    send_status(host);
    pair_run(both, 40);
    assert_int_equal(client->last_type, MESSAGE_STATUS);

    large.mission.piece.size = 200000;
    for (int i = 0; i < 25; i++) send_on_lane(host->talk, LANE_CONTROL, &large);
    pair_run(both, 3500);
    assert_int_equal(session_get_counters(client->talk).bulk_received, 1);
    assert_in_range(client->messages, 12, 20);
    assert_true(session_room_bytes(host->talk, LANE_BULK) > 0);
    pair_destroy(both);
}

TEST(unhurried_messages_share_a_datagram_and_keep_their_place) {
    pair *both = pair_create(quick);
    side *client = &both->sides[CLIENT], *host = &both->sides[SERVER];
    pair_run(both, 100);
    const bytes sync = {(const uint8_t[]){MESSAGE_SYNC, 1}, 2};
    uint64_t datagrams = both->way->to_clients.datagrams;
    for (int i = 0; i < 9; i++, pair_run(both, 10)) session_send_encoded(host->talk, LANE_CONTROL, sync, true);
    pair_run(both, 125);
    assert_int_equal(client->messages, 9);
    assert_int_equal(both->way->to_clients.datagrams, datagrams + 1);

    session_send_encoded(host->talk, LANE_CONTROL, sync, true);
    send_status(host);
    pair_run(both, 12);
    assert_true(client->messages == 11 && client->last_type == MESSAGE_STATUS);
    pair_destroy(both);
}

TEST(a_lone_message_that_is_lost_comes_again_within_two_round_trips) {
    pair *both = pair_create((link_conditions){.delay_ms = 40});
    pair_run(both, 300);
    for (size_t sent = 1; sent <= 20; sent++) {
        both->way->conditions.is_down = sent == 20;
        send_status(&both->sides[CLIENT]);
        pair_run(both, 1);
        both->way->conditions.is_down = false;
        pair_run(both, 160);
        assert_int_equal(both->sides[SERVER].messages, sent);
    }
    pair_destroy(both);
}

TEST(an_idle_connection_lasts_and_costs_under_a_hundred_bytes_a_second_with_all_headers) {
    pair *both = pair_create(REFERENCE_LINK);
    pair_run(both, 2000);
    simulated_link before = *both->way;
    pair_run(both, 60000);
    assert_true(both->sides[CLIENT].talk && both->sides[SERVER].talk);
    assert_in_range(both->way->to_clients.bytes - before.to_clients.bytes, 1, 6000);
    assert_in_range(both->way->to_server.bytes - before.to_server.bytes, 1, 6000);
    pair_destroy(both);
}

TEST(a_silent_peer_is_given_up_and_the_transport_connects_afresh) {
    pair *both = pair_create(quick);
    side *client = &both->sides[CLIENT], *host = &both->sides[SERVER];
    pair_run(both, 100);
    both->way->conditions.is_down = true;
    pair_run(both, 4500);
    assert_int_equal(client->losses, 0);
    pair_run(both, 600);
    assert_true(client->losses == 1 && host->losses == 0);
    client->network->reconnect(client->network);
    pair_run(both, 15000);
    assert_true(host->losses == 1 && !client->talk);

    both->way->conditions.is_down = false;
    client->network->reconnect(client->network);
    pair_run(both, 30);
    send_status(client);
    pair_run(both, 30);
    assert_int_equal(host->messages, 1);
    pair_destroy(both);
}

TEST(a_goodbye_arrives_after_all_that_was_said_before_although_that_was_lost) {
    pair *both = pair_create(quick);
    side *client = &both->sides[CLIENT], *host = &both->sides[SERVER];
    pair_run(both, 100);
    both->way->conditions.is_down = true;
    send_status(host);
    pair_run(both, 5);
    session_say_goodbye(host->talk, STATUS_DENIED, "enough");
    session_destroy(host->talk);
    host->talk = NULL;
    pair_run(both, 5);
    both->way->conditions.is_down = false;
    pair_run(both, 2000);
    assert_true(client->messages == 2 && client->last_type == MESSAGE_GOODBYE && client->losses == 1);
    pair_destroy(both);
}

TEST(connects_that_were_abandoned_do_not_keep_others_out) {
    pair *both = pair_create(quick);
    transport *client = both->sides[CLIENT].network;
    for (int i = 0; i < TRANSPORT_MAX_PEERS + 100; i++, both->now_ms += i % 20 == 0) {
        client->reconnect(client);
        client->flush(client);
        side_tick(&both->sides[SERVER], false, NULL);
    }
    client->destroy(client);
    both->sides[CLIENT].network = link_simulator_connect(both->network, both->way);
    pair_run(both, 200);
    assert_null(both->sides[CLIENT].talk);
    pair_run(both, 1500);
    assert_non_null(both->sides[CLIENT].talk);
    pair_destroy(both);
}

TEST(every_message_comes_back_and_no_truncation_or_padding_of_it_does) {
    for (message_type type = 0; type < MESSAGE_TYPE_COUNT; type++) {
        message sent = message_sample(type), received;
        buffer first = {0}, second = {0};
        message_encode(&sent, &first);
        assert_true(message_decode(buffer_bytes(&first), &received));
        message_encode(&received, &second);
        assert_true(bytes_equal(buffer_bytes(&first), buffer_bytes(&second)));
        for (size_t size = 0; size < first.size; size++)
            assert_false(message_decode((bytes){first.data, size}, &received));
        buffer_append(&first, "", 1);
        assert_false(message_decode(buffer_bytes(&first), &received));
        buffer_free(&first);
        buffer_free(&second);
    }
}

RUN_CASES(CASE(each_side_learns_the_others_key_and_a_large_message_survives_every_fault),
          CASE(the_first_message_arrives_after_two_and_a_half_round_trips),
          CASE(another_protocol_version_is_refused_naming_both),
          CASE(altered_cut_reflected_and_replayed_pieces_deliver_nothing_and_do_no_harm),
          CASE(a_control_message_overtakes_the_bulk_lane_but_cannot_starve_it),
          CASE(unhurried_messages_share_a_datagram_and_keep_their_place),
          CASE(a_lone_message_that_is_lost_comes_again_within_two_round_trips),
          CASE(an_idle_connection_lasts_and_costs_under_a_hundred_bytes_a_second_with_all_headers),
          CASE(a_silent_peer_is_given_up_and_the_transport_connects_afresh),
          CASE(a_goodbye_arrives_after_all_that_was_said_before_although_that_was_lost),
          CASE(connects_that_were_abandoned_do_not_keep_others_out),
          CASE(every_message_comes_back_and_no_truncation_or_padding_of_it_does))

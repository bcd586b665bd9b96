#include "base/bounds.h"
#include "net/session.h"
#include "support/check.h"
#include "support/fake_network.h"

enum { CLIENT, SERVER };

typedef struct side {
    identity key;
    transport *network;
    session *talk;
    size_t messages;
    buffer last_payload;
} side;

typedef struct pair {
    uint64_t now_ms;
    fake_network *network;
    side sides[2];
} pair;

static status count_message(void *context, const message *received, fault *unused) {
    (void)unused;
    side *self = context;
    self->messages++;
    self->last_payload.size = 0;
    buffer_append(&self->last_payload, received->payload.data, received->payload.size);
    return STATUS_OK;
}

static pair *pair_create(void) {
    pair *self = test_memory(sizeof *self);
    self->network = fake_network_create(&self->now_ms);
    self->sides[SERVER].network = fake_network_listen(self->network);
    self->sides[CLIENT].network = fake_network_connect(self->network, (fake_link){{10, 10}, 0});
    for (side *each = self->sides; each < self->sides + 2; each++) {
        each->key = identity_generate();
        each->talk =
            session_create(&(session_desc){each->network, 0, each == self->sides, &each->key, count_message, each});
    }
    return self;
}

static void pair_destroy(pair *self) {
    for (int i = 0; i < 2; i++) {
        session_destroy(self->sides[i].talk);
        buffer_free(&self->sides[i].last_payload);
    }
    fake_network_destroy(self->network);
}

static void pair_run(pair *self, uint64_t duration_ms) {
    for (uint64_t end_ms = self->now_ms + duration_ms; self->now_ms < end_ms; self->now_ms++) {
        for (side *each = self->sides; each < self->sides + 2; each++) {
            for (transport_event event; each->network->poll(each->network, &event);) {
                if (event.kind == TRANSPORT_PACKET)
                    assert_ok(session_receive(each->talk, event.lane, event.packet, &why));
            }
            session_flush(each->talk);
        }
    }
}

/* The next packet on its way to one side, taken off the network. */
static buffer intercept(pair *self, int receiver) {
    transport_event event = {0};
    while (!self->sides[receiver].network->poll(self->sides[receiver].network, &event) ||
           event.kind != TRANSPORT_PACKET) {
        CHECK(self->now_ms++ < 10000, "no packet comes");
    }
    buffer copy = {0};
    buffer_append(&copy, event.packet.data, event.packet.size);
    return copy;
}

TEST(each_side_learns_the_others_key_and_a_large_message_keeps_within_the_window) {
    pair *both = pair_create();
    uint8_t *large = test_memory(MIB);
    uint64_t seed = 1;
    for (size_t i = 0; i < MIB; i++) large[i] = (uint8_t)random_below(&seed, 256);
    session_send(both->sides[SERVER].talk, LANE_BULK, &(message){.type = MESSAGE_MISSION, .payload = {large, MIB}});
    pair_run(both, 1000);
    assert_true(bytes_equal(buffer_bytes(&both->sides[CLIENT].last_payload), (bytes){large, MIB}));
    assert_in_range(fake_network_peak_in_flight(both->network), 40 * 1024, 48 * 1024);
    for (int i = 0; i < 2; i++) {
        assert_memory_equal(session_remote_key(both->sides[i].talk), &both->sides[1 - i].key.public_half, KEY_BYTES);
    }
    pair_destroy(both);
}

TEST(another_protocol_version_is_refused_naming_both) {
    pair *both = pair_create();
    buffer first = intercept(both, SERVER);
    assert_memory_equal(first.data, "Terrane\0\1", 9);
    first.data[8] = 7;
    assert_int_equal(session_receive(both->sides[SERVER].talk, LANE_CONTROL, buffer_bytes(&first), &why),
                     STATUS_UNSUPPORTED);
    assert_contains(why.text, "the client speaks protocol version 7 and this server speaks version 1");

    buffer refusal = intercept(both, CLIENT);
    assert_int_equal(refusal.size, 9);
    refusal.data[8] = 9;
    assert_int_equal(session_receive(both->sides[CLIENT].talk, LANE_CONTROL, buffer_bytes(&refusal), &why),
                     STATUS_UNSUPPORTED);
    assert_contains(why.text, "the server speaks protocol version 9 and this client speaks version 1");
    buffer_free(&first);
    buffer_free(&refusal);
    pair_destroy(both);
}

TEST(altered_replayed_reflected_and_misrouted_packets_deliver_nothing) {
    enum { ALTERED, REPLAYED, REFLECTED, OTHER_LANE, TRICK_COUNT };
    for (int trick = 0; trick < TRICK_COUNT; trick++) {
        pair *both = pair_create();
        pair_run(both, 100);
        session_send(both->sides[SERVER].talk, LANE_CONTROL,
                     &(message){.type = MESSAGE_GOODBYE, .text = "in the clear"});
        session_flush(both->sides[SERVER].talk);
        buffer packet = intercept(both, CLIENT);
        assert_null(memmem(packet.data, packet.size, "clear", 5));
        side *target = &both->sides[trick == REFLECTED ? SERVER : CLIENT];
        if (trick == ALTERED) packet.data[3] ^= 1;
        if (trick == REPLAYED) assert_ok(session_receive(target->talk, LANE_CONTROL, buffer_bytes(&packet), &why));
        assert_int_equal(session_receive(target->talk, trick == OTHER_LANE, buffer_bytes(&packet), &why),
                         STATUS_MALFORMED);
        assert_int_equal(target->messages, trick == REPLAYED);
        buffer_free(&packet);
        pair_destroy(both);
    }
}

TEST(every_message_comes_back_and_no_truncation_or_padding_of_it_does) {
    for (message_type type = 0; type < MESSAGE_TYPE_COUNT; type++) {
        message sent = {type,
                        .request = 300,
                        .ticket = 7,
                        .key = {PAGE_HEIGHT, 3, -200, 5},
                        .text = "ü",
                        .dab = {.radius_mm = 5000},
                        .payload = bytes_of_text("abc")},
                received;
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

TEST(a_want_has_the_bytes_that_the_protocol_page_shows) {
    const uint8_t shown[] = {0x02, 0x03, 0x8f, 0x03, 0x0a, 0x07, 0x80, 0x04};
    message want;
    assert_true(message_decode((bytes){shown, sizeof shown}, &want));
    assert_true(want.type == MESSAGE_WANT && want.key.level == 3 && want.key.x == -200 && want.key.y == 5);
    assert_true(want.ticket == 7 && want.priority == 512);
}

RUN_CASES(CASE(each_side_learns_the_others_key_and_a_large_message_keeps_within_the_window),
          CASE(another_protocol_version_is_refused_naming_both),
          CASE(altered_replayed_reflected_and_misrouted_packets_deliver_nothing),
          CASE(every_message_comes_back_and_no_truncation_or_padding_of_it_does),
          CASE(a_want_has_the_bytes_that_the_protocol_page_shows))

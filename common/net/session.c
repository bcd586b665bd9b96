#include "net/session.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "net/transfer.h"

#include <inttypes.h>

#define MAGIC "Terrane"

enum {
    UNHURRIED_US = 200000,
    IDLE_FLUSH_US = 100000,
    ACK_MAY_WAIT_US = 20000,
    SHORT_TIMER_US = 5000,
    PROBE_TIMER_US = 20000
};

/* In segments. It bounds what waits at the receiver behind a gap. */
enum { WIDE_WINDOW = 8192, NARROW_WINDOW = 1024 };

struct session {
    session_desc desc;
    transfer *pieces; /* NULL until the handshake is done */
    lane_sender senders[LANE_COUNT];
    lane_receiver receivers[LANE_COUNT];
    session_counters counters;
    uint64_t spoke_us;   /* last in the handshake */
    uint64_t piece_us;   /* when the last one came */
    uint64_t release_us; /* when the unhurried messages must go; 0 if there are none */
    noise_handshake handshake;
};

static uint64_t read_clock(const session *self) {
    return self->desc.network->now_us(self->desc.network);
}

/* Opens each side's first packet, and never changes shape, so that any two versions can name each other. It is also
 * the handshake's prologue, so nobody between the two can alter it. */
static void write_greeting(buffer *out) {
    wire_write_text(out, MAGIC);
    wire_write_unsigned(out, PROTOCOL_VERSION);
}

static void send_plain(session *self, buffer *packet) {
    self->desc.network->send(self->desc.network, self->desc.peer, DELIVERY_RELIABLE, buffer_bytes(packet));
    self->spoke_us = read_clock(self);
    self->counters.bytes_sent += packet->size;
    buffer_free(packet);
}

static bool send_handshake(session *self) {
    buffer packet = {0};
    if (self->handshake.messages_done < 2) write_greeting(&packet);
    bool written = noise_write(&self->handshake, (bytes){0}, &packet);
    if (written) send_plain(self, &packet);
    buffer_free(&packet);
    return written;
}

session *session_create(const session_desc *desc) {
    session *self = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    self->spoke_us = read_clock(self);
    self->senders[LANE_CONTROL] = lane_sender_start(NARROW_WINDOW);
    self->senders[LANE_BULK] = lane_sender_start(desc->is_client ? NARROW_WINDOW : WIDE_WINDOW);
    self->receivers[LANE_CONTROL] =
        lane_receiver_start(NARROW_WINDOW, desc->is_client ? CONTROL_MESSAGE_MAX_BYTES : REQUEST_MAX_BYTES);
    self->receivers[LANE_BULK] = desc->is_client ? lane_receiver_start(WIDE_WINDOW, BULK_MESSAGE_MAX_BYTES)
                                                 : lane_receiver_start(NARROW_WINDOW, CONTROL_MESSAGE_MAX_BYTES);

    buffer prologue = {0};
    write_greeting(&prologue);
    identity ephemeral = desc->ephemeral ? *desc->ephemeral : identity_generate();
    noise_start(&self->handshake, desc->is_client, desc->own, &ephemeral, buffer_bytes(&prologue));
    noise_wipe(&ephemeral, sizeof ephemeral);
    buffer_free(&prologue);
    if (desc->is_client) send_handshake(self); /* the first message has no step that can fail */
    return self;
}

void session_destroy(session *self) {
    if (!self) return;
    transfer_destroy(self->pieces);
    for (int i = 0; i < LANE_COUNT; i++) {
        lane_sender_free(&self->senders[i]);
        lane_receiver_free(&self->receivers[i]);
    }
    noise_wipe(self, sizeof *self);
    free(self);
}

static status read_greeting(session *self, wire_reader *in, fault *why) {
    bool is_terrane = bytes_equal(wire_read_raw(in, sizeof MAGIC), (bytes){(const uint8_t *)MAGIC, sizeof MAGIC});
    uint64_t version = wire_read_unsigned(in, UINT64_MAX);
    if (in->failed || !is_terrane) return FAIL(why, STATUS_MALFORMED, "the other side is not a Terrane program");
    if (version == PROTOCOL_VERSION) return STATUS_OK;
    if (!self->desc.is_client) {
        buffer refusal = {0};
        write_greeting(&refusal);
        send_plain(self, &refusal);
    }
    const char *own = self->desc.is_client ? "client" : "server", *other = self->desc.is_client ? "server" : "client";
    return FAIL(why, STATUS_UNSUPPORTED,
                "the %s speaks protocol version %" PRIu64 " and this %s speaks version %d; the %s must be updated",
                other, version, own, PROTOCOL_VERSION, version < PROTOCOL_VERSION ? other : own);
}

static void start_transfer(session *self, uint64_t round_trip_us) {
    transfer_desc desc = {self->desc.network,
                          self->desc.peer,
                          self->senders,
                          self->receivers,
                          .round_trip_us = round_trip_us,
                          .max_bytes_per_s = self->desc.max_bytes_per_s,
                          .shared = self->desc.shared_limit,
                          &self->counters.bytes_sent,
                          &self->counters.bytes_received};
    noise_split(&self->handshake, &desc.sending, &desc.receiving);
    self->pieces = transfer_create(&desc);
    noise_wipe(&desc, sizeof desc);
}

static status continue_handshake(session *self, bytes packet, fault *why) {
    uint64_t round_trip_us = read_clock(self) - self->spoke_us;
    self->counters.bytes_received += packet.size;
    wire_reader in = wire_open(packet);
    if (self->handshake.messages_done < 2) TRY(read_greeting(self, &in, why));
    buffer payload = {0}; /* unused in this version */
    bool genuine = noise_read(&self->handshake, in.rest, &payload);
    buffer_free(&payload);
    if (genuine && self->desc.expected) TRY(known_server_check(self->desc.expected, &self->handshake.remote, why));
    if (!genuine || (!noise_is_finished(&self->handshake) && !send_handshake(self))) {
        return FAIL(why, STATUS_MALFORMED, "the handshake failed");
    }
    if (noise_is_finished(&self->handshake)) start_transfer(self, round_trip_us);
    return STATUS_OK;
}

static status handle_messages(session *self, lane_id id, fault *why) {
    for (message received;;) {
        status result = lane_next(&self->receivers[id], &received);
        if (result == STATUS_NOT_FOUND) return STATUS_OK;
        if (result != STATUS_OK) return FAIL(why, result, "a message was refused: %s", status_text(result));
        if (id == LANE_BULK) self->counters.bulk_received++;
        TRY(self->desc.handle(self->desc.context, &received, why));
    }
}

status session_receive(session *self, delivery how, bytes packet, fault *why) {
    /* A piece that overtakes the end of the handshake is as good as lost, and will come again. */
    if (!self->pieces) return how == DELIVERY_RELIABLE ? continue_handshake(self, packet, why) : STATUS_OK;
    uint64_t now_us = read_clock(self);
    if (packet.size && packet.data[0] % 2 == 0) self->piece_us = now_us; /* its number is even, and a note's odd */
    if (!transfer_receive(self->pieces, packet, now_us)) {
        return FAIL(why, STATUS_MALFORMED, "a piece or an ack breaks the rules of the transfer");
    }
    TRY(handle_messages(self, LANE_CONTROL, why));
    return handle_messages(self, LANE_BULK, why);
}

static void release(session *self, lane_id id) {
    lane_release(&self->senders[id]);
    if (id == LANE_CONTROL) self->release_us = 0;
}

void session_send(session *self, const message *sent) {
    lane_id id = message_rows[sent->type].lane;
    lane_push(&self->senders[id], sent);
    release(self, id);
}

/* Each peer has its own phase, so that news for a crowd does not leave all at once. */
static uint64_t next_beat_us(const session *self) {
    uint64_t now_us = read_clock(self);
    return now_us + UNHURRIED_US - (now_us + scramble(self->desc.peer)) % UNHURRIED_US;
}

void session_send_encoded(session *self, lane_id id, bytes sent, bool is_unhurried) {
    lane_push_encoded(&self->senders[id], sent);
    if (!is_unhurried)
        release(self, id);
    else if (!self->release_us)
        self->release_us = next_beat_us(self);
}

size_t session_room_bytes(const session *self, lane_id id) {
    size_t appetite = self->pieces ? transfer_appetite_bytes(self->pieces) : 0;
    return appetite - MIN(appetite, lane_unsent_bytes(&self->senders[id]));
}

/* An ack that is owed, and a loss that an ack has hinted at, are due soon. A probe can wait longer. */
uint64_t session_due_us(const session *self, uint64_t now_us) {
    bool is_unacked = false;
    for (const lane_sender *each = self->senders; each < self->senders + LANE_COUNT; each++) {
        if (lane_has_segment(each)) return now_us;
        is_unacked |= lane_unsettled_bytes(each) > lane_unsent_bytes(each);
    }
    uint64_t heard_us = is_unacked ? transfer_last_heard_us(self->pieces) : self->piece_us;
    uint64_t due_us = now_us + (now_us < heard_us + ACK_MAY_WAIT_US ? SHORT_TIMER_US
                                : is_unacked                        ? PROBE_TIMER_US
                                                                    : IDLE_FLUSH_US);
    return self->release_us ? MIN(self->release_us, due_us) : due_us;
}

size_t session_held_bytes(const session *self) {
    return (self->pieces ? transfer_flight_bytes(self->pieces) : 0) +
           lane_receiver_bytes(&self->receivers[LANE_CONTROL]) + lane_receiver_bytes(&self->receivers[LANE_BULK]);
}

static uint64_t silence_ms(const session *self, uint64_t now_us) {
    return (now_us - (self->pieces ? transfer_last_heard_us(self->pieces) : self->spoke_us)) / 1000;
}

bool session_flush_urgent(session *self, uint64_t now_us) {
    if (!self->pieces) return false; /* the callers limit the time for joining */
    if (self->release_us && now_us >= self->release_us) release(self, LANE_CONTROL);
    if (silence_ms(self, now_us) <= (self->desc.is_client ? SERVER_MAX_SILENCE_MS : CLIENT_MAX_SILENCE_MS)) {
        return transfer_tick(self->pieces, now_us);
    }
    self->desc.network->give_up(self->desc.network, self->desc.peer);
    return false;
}

bool session_send_piece(session *self, uint64_t now_us) {
    return self->pieces && transfer_send_piece(self->pieces, now_us);
}

void session_flush(session *self) {
    uint64_t now_us = read_clock(self);
    for (bool has_more = session_flush_urgent(self, now_us); has_more;) has_more = session_send_piece(self, now_us);
}

void session_say_goodbye(session *self, status code, const char *reason) {
    session_send(self, &(message){.type = MESSAGE_GOODBYE, .goodbye = {code, reason}});
    if (self->pieces) transfer_send_last_words(self->pieces, read_clock(self));
    bool expels = code == STATUS_DENIED && !self->desc.is_client;
    self->desc.network->drop(self->desc.network, self->desc.peer, expels ? REFUSAL_DISMISSED : REFUSAL_NONE);
}

size_t session_backlog_bytes(const session *self, lane_id id) {
    return lane_unsettled_bytes(&self->senders[id]);
}

const public_key *session_remote_key(const session *self) {
    return &self->handshake.remote;
}

session_counters session_get_counters(const session *self) {
    return self->counters;
}

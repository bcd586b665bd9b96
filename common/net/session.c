#include "net/session.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "net/lane.h"

#include <inttypes.h>

#define MAGIC "Terrane"

struct session {
    session_desc desc;
    noise_handshake handshake;
    noise_key sending, receiving;
    lane lanes[LANE_COUNT];
    session_counters counters;
};

/* Opens each side's first packet, and never changes shape, so that any two versions can name each other. It is also
 * the handshake's prologue, so nobody between the two can alter it. */
static void write_greeting(buffer *out) {
    wire_write_text(out, MAGIC);
    wire_write_unsigned(out, PROTOCOL_VERSION);
}

static void send_plain(session *self, buffer *packet) {
    self->desc.network->send(self->desc.network, self->desc.peer, LANE_CONTROL, buffer_bytes(packet));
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
    self->lanes[LANE_CONTROL] = (lane){.id = LANE_CONTROL, .max_message_bytes = CONTROL_MESSAGE_MAX_BYTES};
    self->lanes[LANE_BULK] = (lane){
        .id = LANE_BULK, .max_message_bytes = desc->is_client ? BULK_MESSAGE_MAX_BYTES : CONTROL_MESSAGE_MAX_BYTES};

    buffer prologue = {0};
    write_greeting(&prologue);
    identity ephemeral = identity_generate();
    noise_start(&self->handshake, desc->is_client, desc->own, &ephemeral, buffer_bytes(&prologue));
    noise_wipe(&ephemeral, sizeof ephemeral);
    buffer_free(&prologue);
    if (desc->is_client) send_handshake(self); /* the first message has no step that can fail */
    return self;
}

void session_destroy(session *self) {
    if (!self) return;
    for (int i = 0; i < LANE_COUNT; i++) lane_free(&self->lanes[i]);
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
    return FAIL(why, STATUS_UNSUPPORTED,
                "the %s speaks protocol version %" PRIu64 " and this %s speaks version %d; update the older one",
                self->desc.is_client ? "server" : "client", version, self->desc.is_client ? "client" : "server",
                PROTOCOL_VERSION);
}

static status continue_handshake(session *self, lane_id id, bytes packet, fault *why) {
    wire_reader in = wire_open(packet);
    if (self->handshake.messages_done < 2) TRY(read_greeting(self, &in, why));
    buffer payload = {0}; /* unused in this version */
    bool genuine = id == LANE_CONTROL && noise_read(&self->handshake, in.rest, &payload);
    buffer_free(&payload);
    if (!genuine || (!noise_is_finished(&self->handshake) && !send_handshake(self))) {
        return FAIL(why, STATUS_MALFORMED, "the handshake failed");
    }
    if (noise_is_finished(&self->handshake)) noise_split(&self->handshake, &self->sending, &self->receiving);
    return STATUS_OK;
}

status session_receive(session *self, lane_id id, bytes packet, fault *why) {
    self->counters.bytes_received += packet.size;
    if (!noise_is_finished(&self->handshake)) return continue_handshake(self, id, packet, why);
    if (!lane_accept(&self->lanes[id], &self->receiving, packet)) {
        return FAIL(why, STATUS_MALFORMED, "a packet was altered on its way");
    }
    for (message received;;) {
        status result = lane_next(&self->lanes[id], &received);
        if (result == STATUS_NOT_FOUND) return STATUS_OK;
        if (result != STATUS_OK) return FAIL(why, result, "a message was refused: %s", status_text(result));
        if (id == LANE_BULK) self->counters.bulk_received++;
        TRY(self->desc.handle(self->desc.context, &received, why));
    }
}

void session_send(session *self, lane_id id, const message *sent) {
    if (id == LANE_BULK) self->counters.bulk_sent++;
    lane_push(&self->lanes[id], sent);
}

static void flush_lane(session *self, lane_id id) {
    if (!noise_is_finished(&self->handshake)) return;
    self->counters.bytes_sent += lane_send(&self->lanes[id], &self->sending, self->desc.network, self->desc.peer);
}

void session_flush(session *self) {
    flush_lane(self, LANE_CONTROL);
    flush_lane(self, LANE_BULK);
}

void session_say_goodbye(session *self, const char *reason) {
    session_send(self, LANE_CONTROL, &(message){.type = MESSAGE_GOODBYE, .text = reason});
    flush_lane(self, LANE_CONTROL);
    self->desc.network->drop(self->desc.network, self->desc.peer);
}

size_t session_backlog_bytes(const session *self, lane_id id) {
    return lane_waiting_bytes(&self->lanes[id]) +
           self->desc.network->unacknowledged_bytes(self->desc.network, self->desc.peer, id);
}

const public_key *session_remote_key(const session *self) {
    return &self->handshake.remote;
}

session_counters session_get_counters(const session *self) {
    return self->counters;
}

/* Packets into a session of either side, from a stranger and from a peer that has its keys: the handshake, pieces,
 * lanes and acks. The first byte chooses the side; then come steps, each a byte and a blob. */
#include "fuzz.h"

#include "net/noise.h"
#include "simulator/mock_server.h"

typedef enum step_kind {
    STEP_RELIABLE, /* the blob is a packet */
    STEP_ONE_TRY,
    STEP_HANDSHAKE, /* the peer's next message, with the blob as the bits to flip in it */
    STEP_SEALED,    /* a nonce, and what the peer seals with it */
    STEP_SEND,      /* the session is given a message: a lane, and its size in units of 64 bytes */
    STEP_WAIT,      /* for 10 ms times the square of a byte */
    STEP_COUNT
} step_kind;

typedef struct trial {
    transport network;
    uint64_t now_us;
    session *tested;
    noise_handshake peer;
    noise_key sending, receiving;
    bool has_keys, was_altered, is_given_up;
    size_t handled;
} trial;

static uint64_t read_clock(const transport *network) {
    return ((const trial *)network)->now_us;
}

static void write_greeting(buffer *out) {
    wire_write_text(out, "Terrane");
    wire_write_unsigned(out, PROTOCOL_VERSION);
}

static void take_keys_if_finished(trial *self) {
    self->has_keys = noise_is_finished(&self->peer);
    if (self->has_keys) noise_split(&self->peer, &self->sending, &self->receiving);
}

static bool is_peers_turn(const trial *self) {
    return !self->has_keys && (self->peer.messages_done % 2 == 0) == self->peer.initiator;
}

/* What the session sends. */
static void hear(transport *network, uint32_t peer, delivery how, bytes packet) {
    (void)peer, (void)how;
    trial *self = (trial *)network;
    REQUIRE(packet.size <= TRANSPORT_MAX_PACKET_BYTES);
    if (self->has_keys || is_peers_turn(self)) return;
    wire_reader in = wire_open(packet);
    if (self->peer.messages_done < 2) wire_read_text(&in, SIZE_MAX), wire_read_unsigned(&in, UINT64_MAX);
    buffer payload = {0};
    if (noise_read(&self->peer, in.rest, &payload)) take_keys_if_finished(self);
    buffer_free(&payload);
}

static void part(transport *network, uint32_t peer) {
    (void)peer;
    ((trial *)network)->is_given_up = true;
}

static void drop(transport *network, uint32_t peer, transport_refusal refusal) {
    (void)refusal;
    part(network, peer);
}

static status handle(void *context, const message *received, fault *why) {
    (void)received, (void)why;
    trial *self = context;
    REQUIRE(self->has_keys && !self->was_altered);
    self->handled++;
    return STATUS_OK;
}

static status shake_hands(trial *self, bytes flips, buffer *packet, fault *why) {
    if (!is_peers_turn(self)) return STATUS_OK;
    if (self->peer.messages_done < 2) write_greeting(packet);
    if (!noise_write(&self->peer, (bytes){0}, packet)) return STATUS_MALFORMED;
    take_keys_if_finished(self);
    for (size_t i = 0; i < flips.size && i < packet->size; i++) {
        packet->data[i] ^= flips.data[i];
        self->was_altered |= flips.data[i] != 0;
    }
    return session_receive(self->tested, DELIVERY_RELIABLE, buffer_bytes(packet), why);
}

static status send_sealed(trial *self, bytes content, buffer *packet, fault *why) {
    wire_reader in = wire_open(content);
    uint64_t nonce = wire_read_unsigned(&in, UINT64_MAX);
    if (!self->has_keys || in.failed) return STATUS_OK;
    wire_write_unsigned(packet, nonce);
    noise_seal(&self->sending, nonce, in.rest, packet);
    TRY(session_receive(self->tested, DELIVERY_ONE_TRY, buffer_bytes(packet), why));
    size_t handled = self->handled;
    REQUIRE(session_receive(self->tested, DELIVERY_ONE_TRY, buffer_bytes(packet), why) == STATUS_OK);
    REQUIRE(self->handled == handled); /* a replay changes nothing */
    return STATUS_OK;
}

static status take_step(trial *self, step_kind kind, bytes content, buffer *packet, fault *why) {
    static const uint8_t filling[256 * 64];
    if (kind == STEP_HANDSHAKE) return shake_hands(self, content, packet, why);
    if (kind == STEP_SEALED) return send_sealed(self, content, packet, why);
    if (kind == STEP_SEND) {
        lane_id id = (lane_id)fuzz_choose(&content, LANE_COUNT);
        send_on_lane(self->tested, id,
                     &(message){.type = MESSAGE_DATA, .data = {filling, fuzz_choose(&content, 256) * 64}});
        return STATUS_OK;
    }
    if (kind == STEP_WAIT) {
        uint64_t root = fuzz_choose(&content, 64);
        self->now_us += 10000 * root * root;
        return STATUS_OK;
    }
    size_t handled = self->handled;
    status result =
        session_receive(self->tested, kind == STEP_RELIABLE ? DELIVERY_RELIABLE : DELIVERY_ONE_TRY, content, why);
    REQUIRE(!handled || (result == STATUS_OK && self->handled == handled)); /* nor does a stranger's packet */
    return result;
}

static void begin(trial *self, bool is_client) {
    static identity keys[3];
    static bool has_made_keys;
    for (uint8_t i = 0; !has_made_keys && i < COUNT_OF(keys); i++)
        keys[i] = identity_from_secret((uint8_t[KEY_BYTES]){1, i});
    has_made_keys = true;
    *self = (trial){.network = {.now_us = read_clock, .send = hear, .drop = drop, .give_up = part}, .now_us = 1};
    buffer prologue = {0};
    write_greeting(&prologue);
    noise_start(&self->peer, !is_client, &keys[0], &keys[1], buffer_bytes(&prologue));
    buffer_free(&prologue);
    self->tested = session_create(&(session_desc){
        .network = &self->network, .is_client = is_client, .own = &keys[2], .handle = handle, .context = self});
}

static bool run(bytes input) {
    trial self;
    begin(&self, fuzz_choose(&input, 2));
    buffer packet = {0};
    fault why = {""};
    status result = STATUS_OK;
    while (input.size && result == STATUS_OK && !self.is_given_up) {
        step_kind kind = (step_kind)fuzz_choose(&input, STEP_COUNT);
        bytes content = fuzz_take_blob(&input);
        packet.size = 0;
        self.now_us += 1000;
        result = take_step(&self, kind, content, &packet, &why);
        if (result == STATUS_OK) session_flush(self.tested);
    }
    session_say_goodbye(self.tested, result, why.text);
    session_destroy(self.tested);
    buffer_free(&packet);
    return result == STATUS_OK && self.handled;
}

static void add_step(buffer *out, step_kind kind, const uint8_t *content, size_t size) {
    wire_write_unsigned(out, kind);
    wire_write_blob(out, (bytes){content, size});
}

#define STEP(out, kind, ...) add_step(out, kind, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void add_joining(buffer *out, bool is_client) {
    wire_write_unsigned(out, is_client);
    for (int i = 0; i < 2; i++) STEP(out, STEP_HANDSHAKE, 0);
}

/* By docs/transfer.md: an even nonce numbers a piece, which opens with its segment and lane, and an odd one an ack. */
static void make_seeds(fuzz_seeds *out) {
    buffer seed = {0};
    for (int is_client = 0; is_client < 2; is_client++) {
        add_joining(&seed, is_client);
        STEP(&seed, STEP_SEALED, 0, 0, 2, MESSAGE_SYNC, 7);
        fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);

        add_joining(&seed, is_client);
        STEP(&seed, STEP_SEND, LANE_BULK, 200);
        STEP(&seed, STEP_SEND, LANE_CONTROL, 40);
        STEP(&seed, STEP_SEALED, 4, 3, 9); /* the end of a message overtakes its start */
        STEP(&seed, STEP_SEALED, 0, 1, 2, MESSAGE_SYNC);
        STEP(&seed, STEP_SEALED, 1, 0, 4, 1, 1, 2);
        STEP(&seed, STEP_WAIT, 5);
        STEP(&seed, STEP_SEALED, 3);
        STEP(&seed, STEP_ONE_TRY, 6, 1, 2, 3);
        STEP(&seed, STEP_RELIABLE, 'T', 'e', 'r', 'r', 'a', 'n', 'e', 0, PROTOCOL_VERSION, [40] = 9);
        fuzz_add_seed(out, &seed, CUTS_ARE_SURVIVED);
    }
}

const fuzz_target session_fuzz = {.run = run, .make_seeds = make_seeds, .max_input_bytes = 2 * KIB};

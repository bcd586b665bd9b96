#include "net/transfer.h"

#include "base/memory.h"
#include "net/pacer.h"

enum {
    SIGN_OF_LIFE_US = 1000000,
    CONTROL_LEAD_MAX_BYTES = 16384,
    CONTROL_BYTES_PER_BULK_BYTE = 3,
    LAST_WORDS_MAX_PIECES = 48, /* ENet's window holds these */
};

/* A packet opens with its nonce, which counts pieces and notes apart. A note is an ack or a sign of life. */
enum { KIND_PIECE, KIND_NOTE, KIND_COUNT };

_Static_assert(5 + 5 + SEGMENT_MAX_BYTES + NOISE_TAG_BYTES <= TRANSPORT_MAX_PACKET_BYTES, "two numbers of 35 bits fit");

struct transfer {
    transfer_desc desc;
    flight path;
    pacer pace;
    rate_limit own_limit, no_limit;
    size_t control_lead_bytes; /* how far the control lane is over its share while the bulk lane waits */
    uint64_t notes_sent, notes_seen;
    uint64_t last_sent_us, last_heard_us;
    buffer plain, sealed;
    receipts arrived;
};

transfer *transfer_create(const transfer_desc *desc) {
    transfer *self = memory_alloc(1, sizeof *self);
    uint64_t now_us = desc->network->now_us(desc->network);
    self->desc = *desc;
    if (!desc->shared) self->desc.shared = &self->no_limit;
    self->path = flight_start(desc->senders, (double)MAX(1, desc->round_trip_us));
    self->pace = pacer_start(&self->path, now_us);
    self->own_limit.bytes_per_s = desc->max_bytes_per_s;
    self->last_sent_us = self->last_heard_us = now_us;
    return self;
}

void transfer_destroy(transfer *self) {
    if (!self) return;
    flight_free(&self->path);
    buffer_free(&self->plain);
    buffer_free(&self->sealed);
    noise_wipe(self, sizeof *self);
    free(self);
}

static void send_plain(transfer *self, uint64_t nonce, delivery how, uint64_t now_us) {
    self->sealed.size = 0;
    wire_write_unsigned(&self->sealed, nonce);
    noise_seal(&self->desc.sending, nonce, buffer_bytes(&self->plain), &self->sealed);
    self->desc.network->send(self->desc.network, self->desc.peer, how, buffer_bytes(&self->sealed));
    rate_limit_note_sent(&self->own_limit, self->sealed.size);
    rate_limit_note_sent(self->desc.shared, self->sealed.size);
    if (self->plain.size) *self->desc.bytes_sent += self->sealed.size;
    self->last_sent_us = now_us;
}

/* An ack if one is owed, or else a sign of life. */
static void send_note(transfer *self, uint64_t now_us) {
    self->plain.size = 0;
    if (self->arrived.owed_count) receipts_write_ack(&self->arrived, now_us, &self->plain);
    send_plain(self, self->notes_sent++ * KIND_COUNT + KIND_NOTE, DELIVERY_ONE_TRY, now_us);
}

static bool has_segment(const transfer *self, lane_id id) {
    return lane_has_segment(&self->desc.senders[id]);
}

static void send_segment(transfer *self, lane_id id, delivery how, uint64_t now_us) {
    segment taken = lane_take_segment(&self->desc.senders[id]);
    self->plain.size = 0;
    wire_write_unsigned(&self->plain, taken.number * LANE_COUNT + id);
    buffer_append(&self->plain, taken.content.data, taken.content.size);
    size_t size = self->plain.size + NOISE_TAG_BYTES;
    uint64_t number = flight_add(&self->path, id, taken.number, size, now_us);
    send_plain(self, number * KIND_COUNT + KIND_PIECE, how, now_us);
    pacer_note_sent(&self->pace, size);
    if (id == LANE_BULK)
        self->control_lead_bytes -= MIN(self->control_lead_bytes, CONTROL_BYTES_PER_BULK_BYTE * size);
    else
        self->control_lead_bytes = has_segment(self, LANE_BULK) ? self->control_lead_bytes + size : 0;
}

static bool take_piece(transfer *self, uint64_t number, uint64_t now_us) {
    if (!receipts_note(&self->arrived, number, now_us)) return true;
    self->last_heard_us = now_us;
    wire_reader in = wire_open(buffer_bytes(&self->plain));
    uint64_t place = wire_read_unsigned(&in, UINT64_MAX);
    if (in.failed || !lane_accept(&self->desc.receivers[place % LANE_COUNT], (segment){place / LANE_COUNT, in.rest})) {
        return false;
    }
    if (receipts_are_overdue(&self->arrived)) send_note(self, now_us);
    return true;
}

static bool take_note(transfer *self, uint64_t number, uint64_t now_us) {
    if (number < self->notes_seen) return true;
    self->notes_seen = number + 1;
    self->last_heard_us = now_us;
    if (!self->plain.size) return true;
    ack received;
    if (!ack_read(buffer_bytes(&self->plain), self->path.pieces.end, &received)) return false;
    flight_news news = {0};
    flight_take_ack(&self->path, &received, now_us, &news);
    flight_find_losses(&self->path, now_us, &news);
    pacer_take_news(&self->pace, &news, now_us);
    return true;
}

bool transfer_receive(transfer *self, bytes packet, uint64_t now_us) {
    wire_reader in = wire_open(packet);
    uint64_t nonce = wire_read_unsigned(&in, INT64_MAX);
    self->plain.size = 0;
    if (in.failed || !noise_open(&self->desc.receiving, nonce, in.rest, &self->plain)) return true;
    if (self->plain.size) *self->desc.bytes_received += packet.size;
    return (nonce % KIND_COUNT == KIND_PIECE ? take_piece : take_note)(self, nonce / KIND_COUNT, now_us);
}

/* The control lane goes first, but cannot starve the other. */
static lane_id next_lane(const transfer *self) {
    bool must_yield = self->control_lead_bytes > CONTROL_LEAD_MAX_BYTES && has_segment(self, LANE_BULK);
    return has_segment(self, LANE_CONTROL) && !must_yield ? LANE_CONTROL : LANE_BULK;
}

static bool send_next(transfer *self, bool only_urgent, uint64_t now_us) {
    lane_id id = next_lane(self);
    bool is_urgent = only_urgent && id == LANE_CONTROL && self->control_lead_bytes < CONTROL_LEAD_MAX_BYTES / 2;
    if (is_urgent != only_urgent || !has_segment(self, id) || !rate_limit_allows(&self->own_limit, is_urgent) ||
        !rate_limit_allows(self->desc.shared, is_urgent) || !pacer_allows(&self->pace, is_urgent, now_us)) {
        return false;
    }
    if (self->arrived.owed_count && id == LANE_CONTROL) send_note(self, now_us);
    send_segment(self, id, DELIVERY_ONE_TRY, now_us);
    return true;
}

bool transfer_tick(transfer *self, uint64_t now_us) {
    if (self->path.open_bytes) {
        flight_news news = {0};
        flight_find_losses(&self->path, now_us, &news);
        pacer_take_news(&self->pace, &news, now_us);
    }
    if (receipts_are_due(&self->arrived, now_us) || now_us - self->last_sent_us >= SIGN_OF_LIFE_US) {
        send_note(self, now_us);
    }
    bool must_probe = flight_needs_probe(&self->path, now_us);
    lane_id id = next_lane(self);
    if (!has_segment(self, id)) return false;
    pacer_advance(&self->pace, now_us);
    rate_limit_advance(&self->own_limit, now_us);
    if (must_probe) send_segment(self, id, DELIVERY_ONE_TRY, now_us);
    while (send_next(self, true, now_us)) continue;
    return has_segment(self, next_lane(self));
}

bool transfer_send_piece(transfer *self, uint64_t now_us) {
    return send_next(self, false, now_us);
}

void transfer_send_last_words(transfer *self, uint64_t now_us) {
    flight_recall(&self->path, LANE_CONTROL);
    for (int i = 0; i < LAST_WORDS_MAX_PIECES && has_segment(self, LANE_CONTROL); i++) {
        send_segment(self, LANE_CONTROL, DELIVERY_RELIABLE, now_us);
    }
}

size_t transfer_appetite_bytes(const transfer *self) {
    double limit = MIN(rate_limit_share_bytes(&self->own_limit), rate_limit_share_bytes(self->desc.shared));
    return (size_t)MIN(pacer_burst_bytes(&self->pace), limit) + SEGMENT_MAX_BYTES;
}

uint64_t transfer_last_heard_us(const transfer *self) {
    return self->last_heard_us;
}

size_t transfer_flight_bytes(const transfer *self) {
    return self->path.pieces.capacity * self->path.pieces.item_size;
}

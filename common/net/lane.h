/* A stream of messages each way, as numbered segments that each fit a piece and may arrive in any order. */
#pragma once

#include "net/message.h"
#include "net/number_ring.h"

enum { SEGMENT_MAX_BYTES = 1146 };

typedef struct segment {
    uint64_t number;
    bytes content;
} segment;

typedef struct lane_sender {
    uint64_t window; /* how far a segment's number may be ahead of the oldest that has not arrived */
    buffer stream;   /* from `stream_start` on; positions count the lane's bytes */
    uint64_t stream_start, settled, cut; /* what has all arrived, and what is in segments, end here */
    uint64_t released;
    number_ring segments;
    size_t lost_count;
    uint64_t first_lost; /* none lies before it */
} lane_sender;

typedef struct lane_receiver {
    uint64_t window;
    size_t max_message_bytes;
    number_ring early; /* from the first segment that is missing */
    buffer stream;
    size_t read_bytes;
} lane_receiver;

lane_sender lane_sender_start(uint64_t window);
void lane_sender_free(lane_sender *self);

/* What is pushed makes only full segments until it is released. */
void lane_push(lane_sender *self, const message *added);
void lane_push_encoded(lane_sender *self, bytes added);
void lane_release(lane_sender *self);

size_t lane_unsent_bytes(const lane_sender *self);
size_t lane_unsettled_bytes(const lane_sender *self); /* those too, and all behind the oldest that has not arrived */

/* The oldest lost segment, or else a new one. It is valid until the lane changes. */
bool lane_has_segment(const lane_sender *self);
segment lane_take_segment(lane_sender *self);

/* Both may be told more than once, and a segment that was thought lost may still arrive. */
void lane_note_arrived(lane_sender *self, uint64_t number);
void lane_note_lost(lane_sender *self, uint64_t number);

lane_receiver lane_receiver_start(uint64_t window, size_t max_message_bytes);
void lane_receiver_free(lane_receiver *self);

/* About what it holds. */
size_t lane_receiver_bytes(const lane_receiver *self);

/* Ignores a repeat. False if the segment is empty or beyond the window. */
bool lane_accept(lane_receiver *self, segment arrived);

/* STATUS_NOT_FOUND until a whole message is there. `out` is valid until the next call of either. */
status lane_next(lane_receiver *self, message *out);

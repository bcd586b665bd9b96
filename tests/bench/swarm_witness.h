/* A whole client in the swarm. It goes along with an editor, times that one's dabs until its own level-0 copy shows
 * them, and in the end compares all that it holds with the server. */
#pragma once

#include "swarm_drone.h"

#include "net/udp_transport.h"
#include "stream/client.h"

/* Its editor stays on a spot for some dabs, so that the height there tells how many have come. */
enum { DABS_PER_SPOT = 10, WITNESS_MAX_SPOTS = 32 };

typedef struct dab_spot {
    place centre;
    double height_before_m, sent_s[DABS_PER_SPOT];
    int sent_count, seen_count;
} dab_spot;

typedef struct witness {
    terrane_client *client;
    dab_spot spots[WITNESS_MAX_SPOTS]; /* a ring */
    size_t first_spot, end_spot;
    uint64_t dabs_unseen; /* so far; also those whose ground it did not have */
    terrane_request sync, verify;
    bool has_verified;
    uint64_t pages, mismatches;
} witness;

status witness_connect(witness *self, const udp_address *server_address, const identity *key, fault *why);

/* Adds to `seen_ms` the time that each newly visible dab took. */
void witness_tick(witness *self, duration_list *seen_ms);

void witness_move(witness *self, place eye);

/* Where its editor, who is at `editor`, must dab; call witness_note_dab if that was done. */
place witness_choose_spot(witness *self, place editor);
void witness_note_dab(witness *self);

/* Call on every tick once nobody moves or edits, until `has_verified` is set. */
void witness_advance_verify(witness *self);

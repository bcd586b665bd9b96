/* Clients of a simulation that say exactly what a test wants, without libterrane's manners. */
#pragma once

#include "net/session.h"
#include "support/simulation.h"

enum { RAW_MAX_CLIENTS = 16 };

typedef struct raw_client {
    struct raw_party *party;
    identity key;
    transport *network;
    session *talk;
    uint64_t last_request;
    bool is_deaf; /* it goes on sending, and hears acks, but acknowledges nothing */

    buffer heard; /* a message queue of all that has come */
    size_t counts[MESSAGE_TYPE_COUNT];
    role rights;
    bool has_ended;
    fault reason;
} raw_client;

typedef struct raw_party {
    simulation *sim;
    raw_client clients[RAW_MAX_CLIENTS];
    size_t count;
} raw_party;

/* Serves the objects, with that role for guests. The party lasts until the test ends. */
raw_party *raw_party_start(const char *objects, role guest_role);
void raw_party_stop(raw_party *self);
void raw_party_run(raw_party *self, uint64_t duration_ms);

/* The key that made the world. */
identity raw_admin_key(void);

/* Runs until the handshake can begin, or has been refused. */
raw_client *raw_connect(raw_party *party, identity key);

/* Runs until it is welcomed or refused. `secret` may be empty. */
raw_client *raw_join(raw_party *party, identity key, const char *name, bytes secret);

/* Numbers the message as a request, and sends it. */
uint64_t raw_send(raw_client *self, message sent);

/* Runs until DONE, DATA or SYNCED has come. The answer lasts until the test ends. */
done_message raw_await(raw_client *self, uint64_t request);
done_message raw_ask(raw_client *self, message sent);

/* Of all DONE so far. */
size_t raw_count_answers(const raw_client *self, status result);

uint64_t raw_counter(raw_client *self, const char *name);
message raw_dab(double x_m, double y_m, double radius_m);

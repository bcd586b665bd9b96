/* The network thread's copies of the watched pages: decodes them, keeps them up with deltas, and checks them.
 *
 * Pages and deltas travel on different lanes, so a delta may come before the version that it builds on. It waits. */
#pragma once

#include "net/session.h"
#include "stream/mailbox.h"

typedef struct replica replica;

/* New contents, and the answer to a verification, go to `news`. */
replica *replica_create(session *server, inbox *news);
void replica_destroy(replica *self);

/* Follows the caller's WANT and DROP messages on their way out. */
void replica_note_outgoing(replica *self, const message *sent);

/* PAGE, DELTA and CHECKED. They may be hostile. */
status replica_receive(replica *self, const message *received, fault *why);

/* One at a time. */
void replica_verify(replica *self, uint64_t request);

/* The network thread's copies of the watched pages: decodes them, keeps them up with deltas, and checks them.
 *
 * Pages and deltas travel on different lanes, so a delta may come before the version that it builds on. It waits.
 * A copy from the disk or from an earlier connection is offered by its hash, and used only if the server agrees. */
#pragma once

#include "net/session.h"
#include "stream/disk_cache.h"
#include "stream/mailbox.h"

typedef struct replica replica;

/* New contents, and the answer to a verification, go to `news`. */
replica *replica_create(inbox *news, disk_cache *disk);
void replica_destroy(replica *self);

/* The copies outlast a connection, and are asked for on the next. */
void replica_attach(replica *self, session *server);
void replica_detach(replica *self);

/* True once the server watches every page that the caller has been given. */
bool replica_is_watched(const replica *self);

/* The caller's WANT and DROP, and the disk cache's answer to a WANT. */
void replica_take_outgoing(replica *self, const message *asked);
void replica_take_found(replica *self, const want_message *asked, bytes content);

/* PAGE, KEPT, DELTA and CHECKED. They may be hostile. */
status replica_receive(replica *self, const message *received, fault *why);

/* One at a time. It starts in replica_advance, and again after a break. */
void replica_verify(replica *self, uint64_t request);
void replica_advance(replica *self);

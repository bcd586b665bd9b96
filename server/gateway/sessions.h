/* A gateway's side of its connections: a session for each peer. For its thread; not for other rooms. */
#pragma once

#include "gateway/gateway.h"
#include "gateway/handoff.h"

typedef struct sessions sessions;

/* All three must outlive it. It adds to `inbound`, and takes from `outbound`. */
sessions *sessions_create(const gateway_desc *desc, handoff *inbound, handoff *outbound);
void sessions_destroy(sessions *self, const char *reason);

void sessions_receive(sessions *self);

/* Returns for how many ms nothing is due, unless something comes. */
int sessions_send(sessions *self);

/* Any thread. */
gateway_counters sessions_get_counters(const sessions *self);

/* The clients of a server, from their hello until they go: admission, their turns, and the memory that they take. */
#pragma once

#include "gateway/gateway.h"
#include "serve/scheduler.h"

typedef struct clients clients;

/* Summed over the clients. */
typedef struct client_census {
    uint64_t joined, requests, uploads, owed_pages, backlog_bytes, memory_bytes;
} client_census;

/* `server` must outlive them. Past `budget_bytes` for all together, whoever takes the most is sent away. */
clients *clients_create(services *server, size_t budget_bytes);
void clients_destroy(clients *self, const char *reason);

void clients_take_event(clients *self, const gateway_event *event);
void clients_take_outcome(clients *self, outcome *done);
void clients_take_answer(clients *self, answered_query *answered);
void clients_tell_of_objects(clients *self, bytes object_changes);

/* Once a tick, for those that wait for something. Returns how many still do. */
size_t clients_serve(clients *self);

client_census clients_take_census(const clients *self);

/* The caller's side of its requests: numbers them, and keeps each result until it is taken. */
#pragma once

#include "stream/mailbox.h"
#include "stream/result.h"

/* Starts as {0} with `outgoing` set. */
typedef struct request_table {
    buffer *outgoing;
    map results;
    stored_result *taken;
    uint64_t last_request, running_verify;
    uint64_t stroke; /* the request that the open stroke began with, once there is one */
    bool is_in_stroke, is_uploading;
    const char *close_reason; /* NULL while answers can come */
} request_table;

void request_table_free(request_table *self);

/* Numbers the message and queues it.  0 on failure. */
terrane_request request_table_send(request_table *self, message sent, terrane_error *error);

/* DONE, DATA and SYNCED. */
void request_table_take_answer(request_table *self, const message *answer);

/* Fails the requests that are under way, and all later ones. `reason` must outlast the table. */
void request_table_close(request_table *self, const char *reason);

/* NULL while the request is under way. A result lasts until it is forgotten, or if taken, until the next one is. */
const terrane_result *request_table_peek(const request_table *self, terrane_request request);
const terrane_result *request_table_take(request_table *self, terrane_request request);
void request_table_forget(request_table *self, terrane_request request);

/* A client's requests that wait their turn, in order. Starts as {0}. */
#pragma once

#include "net/message.h"

typedef struct request_line {
    buffer requests; /* a message queue, from `served_bytes` on */
    size_t served_bytes, count;
} request_line;

void request_line_push(request_line *self, const message *asked);
size_t request_line_bytes(const request_line *self);

/* Offers the requests to `take`, until that returns false. It must not push. */
void request_line_serve(request_line *self, bool (*take)(void *context, const message *asked), void *context);

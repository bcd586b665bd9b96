/* Turns the server's answers, which may be hostile, into the structs of terrane.h. */
#pragma once

#include "net/message.h"

#include <terrane.h>

typedef struct stored_result {
    message_type asked;
    bool is_done;
    terrane_result shown; /* points into the rest */
    terrane_counter *counters;
    char *text;
    buffer data;
    void *rows; /* of its steps, people, areas, invitations or samples */
} stored_result;

void result_read(stored_result *self, const message *answer);
void result_destroy(void *item);

/* `out` is a terrane_person. */
void result_read_person(wire_reader *in, void *out);

/* Cuts the text to fit, and makes it printable. */
void result_copy_text(char *out, size_t size, bytes text);

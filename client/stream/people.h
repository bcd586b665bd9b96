/* The other people in the world: where they are, and what they say. */
#pragma once

#include "net/message.h"

#include <terrane.h>

enum { CHAT_KEPT_LINES = 64 };

/* Starts as {0}. */
typedef struct people_state {
    terrane_person near[PRESENCE_MAX_PEOPLE];
    size_t near_count;
    terrane_chat lines[CHAT_KEPT_LINES]; /* a ring */
    uint64_t line_count;

    presence own;
    uint64_t sent_ms;
    bool shows_itself, has_news;
} people_state;

/* PEOPLE and CHAT. */
void people_take(people_state *self, const message *received);

/* A new connection knows nothing of either side. */
void people_note_reconnection(people_state *self);

/* Sends the caller's presence when that is due. */
void people_advance(terrane_client *client);

/* The other people in the world: where they are, and what they say and have done. */
#pragma once

#include "net/message.h"

#include <terrane.h>

enum { CHAT_KEPT_LINES = 64 };

/* Starts as {0}. */
typedef struct company {
    terrane_person near[PRESENCE_MAX_PEOPLE];
    size_t near_count;
    terrane_chat lines[CHAT_KEPT_LINES]; /* a ring */
    uint64_t line_count;

    presence own;
    uint64_t sent_ms, reconnections;
    bool shows_itself, has_news;
} company;

/* PEOPLE and CHAT. */
void company_take(company *self, const message *received);

/* Sends the caller's presence when that is due. */
void company_advance(terrane_client *client);

/* Each points the result at rows that the caller frees. */
void *company_read_people(bytes rows, terrane_result *out);
void *company_read_steps(bytes rows, terrane_result *out);

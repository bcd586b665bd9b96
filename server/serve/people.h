/* Who is here, where they are, and what they say. */
#pragma once

#include "authority/intent.h"
#include "gateway/connection.h"

/* Starts as {0} with the first two set, which must outlast its stay. */
typedef struct attendee {
    const intent *who;
    connection *link;
    list_node node;
    bool has_presence;
    presence place;
    uint64_t people_hash; /* of those that it was last told of */
} attendee;

/* Starts as {0}. */
typedef struct people {
    list present;
    uint64_t due_ms;
    bool has_changed; /* set it when someone's role has */
} people;

void people_enter(people *self, attendee *entering);
void people_leave(people *self, attendee *leaving);
void people_move(people *self, attendee *moved, presence place);

void people_write_all(const people *self, const attendee *asker, buffer *rows);
void people_say(const people *self, const attendee *speaker, const char *text);

/* Tells those who show themselves of their nearest neighbours. */
void people_tick(people *self, uint64_t now_ms);

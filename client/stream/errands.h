/* The caller's requests, kept until they are answered, so that they outlast a break.
 *
 * They are sent again in their order and under their numbers, by which the server knows an edit that it has applied,
 * and a part of an upload that it has stored. */
#pragma once

#include "base/list.h"
#include "net/session.h"
#include "stream/mailbox.h"
#include "stream/stash.h"

/* Starts as {0} with `news` and `disk` set. */
typedef struct errands {
    inbox *news;
    stash *disk;
    map by_request;
    list all, unsent; /* both in the caller's order */
    size_t bytes;
} errands;

void errands_free(errands *self);

void errands_add(errands *self, const message *asked);

/* A SYNC stays back until the server watches all the pages that the caller has. */
void errands_send(errands *self, session *server, bool pages_are_watched);
void errands_note_break(errands *self);

/* DONE, DATA and SYNCED. They may be hostile. */
status errands_take_answer(errands *self, const message *answer, fault *why);

/* The stash's answer to FETCH. */
void errands_take_found(errands *self, const message *asked, bytes content);

/* The caller's requests, kept until they are answered, so that they outlast a break.
 *
 * They are sent again in their order and under their numbers, by which the server knows an edit that it has applied,
 * and a part of an upload that it has stored. */
#pragma once

#include "base/list.h"
#include "net/session.h"
#include "stream/disk_cache.h"
#include "stream/mailbox.h"

/* Starts as {0} with `news` and `disk` set. */
typedef struct pending_requests {
    inbox *news;
    disk_cache *disk;
    map by_request;
    list all, unsent; /* both in the caller's order */
    size_t bytes;
} pending_requests;

void pending_requests_free(pending_requests *self);

void pending_requests_add(pending_requests *self, const message *asked);

/* A SYNC stays back until the server watches all the pages that the caller has. */
void pending_requests_send(pending_requests *self, session *server, bool pages_are_watched);
void pending_requests_note_break(pending_requests *self);

/* DONE, DATA and SYNCED. They may be hostile. */
status pending_requests_take_answer(pending_requests *self, const message *answer, fault *why);

/* The disk cache's answer to FETCH. */
void pending_requests_take_found(pending_requests *self, const message *asked, bytes content);

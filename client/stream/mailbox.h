/* All that the caller's thread and the network thread share. Each swaps whole bundles under one lock, so a reply is
 * never seen before the pages that came ahead of it. */
#pragma once

#include "base/map.h"
#include "base/thread.h"
#include "base/waker.h"
#include "net/identity.h"
#include "net/message.h"
#include "terrain/height_page.h"

#include <stdatomic.h>
#include <terrane.h>

/* The caller's bundle is a message queue. In it, this answer that is yet to come asks for a verification. */
#define MAILBOX_VERIFY MESSAGE_DONE

typedef struct arrival {
    page_key key;
    uint64_t ticket;
    void *samples; /* shared; the struct of the key's kind */
    int32_t min_mm, max_mm;
    size_t packed_bytes;
    bool is_default;
    uint64_t last_request; /* of the caller's edits that it includes */
} arrival;

/* How the connection stands. */
typedef struct link_report {
    terrane_state state;
    uint64_t now_ms, offline_since_ms;
    uint64_t bytes_sent, bytes_received, reconnections, pages_from_disk;
    bool is_offline;
    public_key server_key; /* once it has welcomed the client */
    fault reason;          /* of the last break, or of the end */
    status code;           /* of the end */
    fault disk_trouble;
} link_report;

/* Starts as {0}. */
typedef struct inbox {
    map arrivals; /* the newest of each page */
    buffer messages;
    size_t read_bytes; /* of those */
    link_report link;
} inbox;

typedef struct mailbox {
    mutex *lock;
    waker *network_wake, *caller_wake;
    buffer outgoing;
    inbox incoming;
    atomic_bool is_closing; /* the caller wants nothing more */
} mailbox;

/* False if the process has no descriptors left. Close it either way. */
bool mailbox_open(mailbox *self);
void mailbox_close(mailbox *self);

/* These two empty what they are given, but for an inbox's report. False, and the messages are lost, if the caller is
 * too far behind. */
void mailbox_send(mailbox *self, buffer *added);
bool mailbox_deliver(mailbox *self, inbox *added, const link_report *report);

/* The results are the taker's to free. */
buffer mailbox_take_outgoing(mailbox *self);
inbox mailbox_take_incoming(mailbox *self);

/* Takes its own reference to the samples. */
void inbox_add_arrival(inbox *self, const arrival *added);
void inbox_drop_arrivals(inbox *self);
void inbox_free(inbox *self);

/* Shows the caller's dabs before the server has applied them: over each page lie those that it does not include yet.
 *
 * A page names the last of the caller's requests that it includes. One that a dab turns out not to change is never sent
 * again, so a confirmed dab is finally dropped by the answer to a later sync. */
#pragma once

#include "stream/page_table.h"
#include "stream/request_table.h"
#include "terrain/any_page.h"

typedef struct predicted_page {
    page_key key;
    uint64_t base_revision, applied_request, round;
    rect touched; /* outside it, the samples are the server's */
    terrane_page shown;
    terrane_surface_page surface; /* in its place, for the other kinds */
    any_page samples;
} predicted_page;

/* Starts as {0} with `base` and `requests` set. */
typedef struct prediction {
    page_table *base;
    request_table *requests;
    list dabs; /* in the order of their requests */
    map pages;
    uint64_t round, own_sync, now_ms;
    bool must_restart; /* a dab has gone or faded, which no page's revision tells */
} prediction;

void prediction_free(prediction *self);

/* Copies the dab. Does nothing for a tool that is not predicted. */
void prediction_add(prediction *self, terrane_request request, const brush_dab *dab, int32_t finest_level);

void prediction_note_sync(prediction *self, terrane_request request);
void prediction_note_reconnection(prediction *self);
void prediction_take_answer(prediction *self, const message *answer);

/* Call after any page or dab may have changed, and as time passes. */
void prediction_advance(prediction *self, uint64_t now_ms);

const predicted_page *prediction_find(const prediction *self, page_key key);

/* The answer to SAMPLE: heights at scattered places, for which only the samples around each are composed. They are the
 * same, to the bit, as a client reads from whole pages. */
#pragma once

#include "net/message.h"
#include "store/damage.h"
#include "world/snapshot.h"

/* Starts as {0}. */
typedef struct height_query {
    int32_t level;
    size_t count;
    double places[SAMPLE_MAX_PLACES][2];
    struct {
        page_plan *items;
        size_t count, capacity;
    } plans;

    buffer answer;
    damage_place lack; /* if it is set, the answer is not the true ground */
} height_query;

/* `asked` may be hostile. */
status height_query_plan(height_query *self, const snapshot *source, const sample_message *asked, fault *why);

/* On any thread. */
void height_query_answer(height_query *self, composer *tool);
void height_query_free(height_query *self);

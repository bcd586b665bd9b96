/* The rules of a world's scatters, kept up with its objects one at a time. */
#pragma once

#include "stream/scatter_rule.h"

typedef struct rule_list {
    const scatter_rule **items;
    size_t count, capacity;
} rule_list;

/* Starts as {0}, with what it is to leave out. */
typedef struct scatter_set {
    terrane_id only_scatter;
    bool only_solid;

    map by_id;
    ARRAY_OF(struct set_entry) entries; /* in no order. They are small, so that a walk over thousands is quick */
    size_t counts[SCATTER_LEVELS];
    uint64_t revision;
} scatter_set;

void scatter_set_free(scatter_set *self);

/* Reads one object again, which may have gone or be of any class. Widens the `changed` ground of each level by where
 * its instances may now differ. */
void scatter_set_read(scatter_set *self, const mission *objects, terrane_id id, area changed[SCATTER_LEVELS]);

typedef struct set_query {
    area ground;
    unsigned levels, kinds;  /* a bit for each */
    const uint16_t *planted; /* the keys of those that count wherever their box lies */
    size_t planted_count;
    bool takes_all_brushed; /* and so do all that have brushwork */
    bool is_one_cell;       /* whose instances are to be made: a scatter that would overfill it is left out */
} set_query;

/* Replaces `out`, in the order of their ids. */
void scatter_set_find(const scatter_set *self, const set_query *asked, rule_list *out);

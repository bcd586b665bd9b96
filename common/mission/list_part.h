/* Runs of whole items in a text whose items are separated by `;`, such as a list of points. A change of a long list
 * carries only the run that differs. */
#pragma once

#include "base/buffer.h"

typedef struct list_part {
    size_t at, before_size, after_size; /* in bytes */
} list_part;

/* The shortest run outside which the two are the same, and which is empty in neither. */
list_part list_part_between(const char *before, const char *after);

/* Where `run` lies in `text`: at `*at`, or else as near to it as can be. False if it is nowhere. */
bool list_part_find(const char *text, const char *run, size_t *at);

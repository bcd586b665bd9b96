/* Makes up the steps of a sequence from its seed, each to suit the world that the last one left. */
#pragma once

#include "model.h"

enum { GENERATOR_MAX_KINDS = 40 };

typedef struct generator {
    uint64_t state;
    int weights[GENERATOR_MAX_KINDS];
    int steps_left, names_made;
    actor last_person;
    script planned; /* what comes next whatever happens, the first step last */
} generator;

void generator_begin(generator *self, uint64_t seed);

/* False at the end of the sequence. */
bool generator_next(generator *self, const model *world, script_line *out);

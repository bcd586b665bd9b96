/* The level-0 heights of a rectangle as they were at one moment, which any thread can then compose. */
#pragma once

#include "world/world.h"

/* Starts as {0}. */
typedef struct height_survey {
    rect samples;
    page_plan *items;
    size_t count, capacity;
} height_survey;

/* On the world's thread. The world must outlive it. */
height_survey height_survey_begin(world *source, rect samples);
void height_survey_free(height_survey *self);

/* The southern row first. The caller frees them. */
int32_t *height_survey_compose(const height_survey *self, composer *tool);

/* All of that at once, on the world's thread. */
int32_t *height_survey_read(world *source, rect samples);

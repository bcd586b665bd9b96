/* The ground that things are draped on: level 0, without roads and rivers. Not for other rooms. */
#pragma once

#include "history/world.h"

/* Starts with its first two members. Places that follow each other should be neighbours. */
typedef struct drape_ground {
    world *at;
    const struct drape_targets *company; /* all that is being draped on it, of whatever class */
    page_plan plans[4];                  /* by the parity of their page's column and row */
    height_page *page;
} drape_ground;

double drape_ground_m(drape_ground *self, double x, double y);
void drape_ground_free(drape_ground *self);

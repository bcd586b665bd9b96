/* What the rest of the library needs of placed things, beside terrane.h. */
#pragma once

#include "models/floor_plan.h"
#include "stream/client.h"

/* Brings the client's index up to date. */
const thing_index *things_index(terrane_client *client);

/* False while the objects or the box of some model have not come. */
bool things_are_known(terrane_client *client);

/* The walls of an indexed building, in metres from the middle of its foot. */
void things_read_plan(const object *described, floor_plan *out);

static inline plan_point things_middle(area foot) {
    return (plan_point){(foot.x0 + foot.x1) / 2, (foot.y0 + foot.y1) / 2};
}

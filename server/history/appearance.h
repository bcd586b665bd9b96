/* Where an edit would change the look of the world without changing a page: through a material, water, a scatter or a
 * placed thing. */
#pragma once

#include "compose/snapshot.h"

typedef struct appearance_change {
    area_list ground;                    /* under the water and things that change, or everywhere */
    bool materials[MATERIAL_MAX_ID + 1]; /* that change, and show only where they are painted */
    plane_set plants; /* the planes of the scatters that change, which show also where those are planted */
} appearance_change;

/* `changes` lead from the one to the other. */
appearance_change appearance_find_change(const snapshot *before, const snapshot *after, bytes changes);
void appearance_change_free(appearance_change *self);

bool appearance_change_reaches(const appearance_change *self, const snapshot *before, area ground);

/* Whether anything may be scattered there. Reads every scatter's outline. */
bool appearance_has_scatter(const mission *objects, area ground);

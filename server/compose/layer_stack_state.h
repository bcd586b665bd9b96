/* What the files behind layer_stack.h share. */
#pragma once

#include "compose/layer_index.h"
#include "compose/layer_stack.h"

struct layer_stack {
    uint64_t number;      /* only those with the same layers share it */
    uint64_t full_number; /* of the last one that was built from all objects; it has the same base and materials */
    int32_t base_mm, precision_mm, finest_level;
    bool surface_follows_brushwork; /* may outlast its cause until the next full build */
    bool has_ranked_blocks;         /* Torque's, whose layers do not follow the order of their objects */
    trie *by_id;                    /* keeps the layers */
    layer_index index;
    spline_set *splines;
    layer_list brush_layers; /* from the bottom up */

    /* Without its sources, which belong to one version of the objects. */
    material_table materials;
    uint32_t material_sources[MATERIAL_MAX_ID + 1];
};

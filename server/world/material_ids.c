#include "world/material_ids.h"

uint8_t material_ids_choose(world *live, const bool is_taken[MATERIAL_MAX_ID + 1]) {
    material_table materials;
    material_table_read(live->objects, &materials);
    for (int id = 1; id <= MATERIAL_MAX_ID; id++) {
        if (!is_taken[id] && !materials.is_painted[id]) return (uint8_t)id;
    }
    return 0;
}

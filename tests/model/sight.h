/* What a client sees of the real world, in the model's terms. */
#pragma once

#include "scene.h"

typedef struct seen_object {
    uint32_t id, parent_id;
    word class_name, name, fields[AT_COUNT];
} seen_object;

typedef struct seen_spot {
    int32_t height_mm;
    uint32_t material_id;    /* of the strongest material's object; 0 for automatic */
    uint8_t material_weight; /* of 255 */
    uint8_t tint[4];         /* red, green, blue and strength */
    bool is_hole;
} seen_spot;

typedef struct sight {
    int count;
    seen_object objects[MAX_ITEMS]; /* in file order */
    seen_spot ground[SAMPLES];
} sight;

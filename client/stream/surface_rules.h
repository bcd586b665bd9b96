/* The rules of automatic ground, read once for each change of the mission. */
#pragma once

#include "mission/material_table.h"

#include <terrane.h>

#define ALTITUDE_FRAYING 5.0 /* times the softness; shaders/cover.glsl repeats it */

typedef struct surface_rules {
    terrane_rule rules[MATERIAL_MAX_ID];
    size_t count;
    terrane_automatic automatics[MATERIAL_MAX_ID + 1]; /* by id, for those that are AutoMaterials */
} surface_rules;

void surface_rules_read(surface_rules *self, const mission *objects, const material_table *materials);

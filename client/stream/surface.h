/* The rules of automatic ground, read once for each change of the mission. */
#pragma once

#include "base/bounds.h"

#include <terrane.h>

typedef struct surface_rules {
    terrane_rule rules[MATERIAL_MAX_ID];
    size_t count;
    terrane_automatic automatics[MATERIAL_MAX_ID + 1]; /* by id, for those that are AutoMaterials */
} surface_rules;

/* After the client's material table. */
void surface_read_rules(terrane_client *client);

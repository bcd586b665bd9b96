/* The rules of automatic ground, read once for each change of the mission. */
#pragma once

#include "base/bounds.h"
#include "terrain/material_texture.h"

#include <terrane.h>

typedef struct surface_rules {
    terrane_rule rules[MATERIAL_MAX_ID];
    size_t count;
} surface_rules;

/* After the client's material table. */
void surface_read_rules(terrane_client *client);

/* What is shown for a cell of a library while its picture is missing. */
static inline material_kind surface_stand_in(int cell) {
    static const material_kind kinds[] = {MATERIAL_GRASS, MATERIAL_DIRT, MATERIAL_ROCK, MATERIAL_GRAVEL};
    return kinds[cell & 3];
}

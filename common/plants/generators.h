/* The generators of plants and rocks. Each kind paints its pictures once, and adds the levels of a variant to a draft
 * whose only finish is theirs. Variants count from 0 to TERRANE_GENERATED_VARIANTS - 1. */
#pragma once

#include "plants/sheet.h"

void conifer_paint(sheet *onto);
void conifer_grow(model_draft *onto, uint32_t variant);

void broadleaf_paint(sheet *onto);
void broadleaf_grow(model_draft *onto, uint32_t variant);

void bush_paint(sheet *onto);
void bush_grow(model_draft *onto, uint32_t variant);

void rock_paint(sheet *onto); /* two sheets: colours, and a normal map */
void rock_grow(model_draft *onto, uint32_t variant);

void grass_paint(sheet *onto);
void grass_grow(model_draft *onto, uint32_t variant);

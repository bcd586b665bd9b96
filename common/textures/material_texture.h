/* Generated ground textures, so that a world needs no image files. All of them repeat without a seam. */
#pragma once

#include "textures/canvas.h"

/* In the order of the choices of TerrainMaterial.generator. */
typedef enum material_kind {
    MATERIAL_GRASS,
    MATERIAL_ROCK,
    MATERIAL_DIRT,
    MATERIAL_SNOW,
    MATERIAL_SAND,
    MATERIAL_GRAVEL,
    MATERIAL_ASPHALT,
    MATERIAL_TRACK, /* its grain runs north, which on a road is along it */
    MATERIAL_KIND_COUNT
} material_kind;

/* What is shown for a cell of a texture library while its picture is missing. */
static inline material_kind material_stand_in(int cell) {
    static const material_kind kinds[] = {MATERIAL_GRASS, MATERIAL_DIRT, MATERIAL_ROCK, MATERIAL_GRAVEL};
    return kinds[cell & 3];
}

/* A close texture is meant to span 4 m. A distant one shows the same ground from 8, 64 or 512 times as far. */
typedef enum material_scale { MATERIAL_CLOSE, MATERIAL_DISTANT } material_scale;

/* Rows run from south to north. */
typedef struct material_texels {
    uint8_t (*color_and_height)[4]; /* sRGB albedo, and relief from 0 to 255 */
    uint8_t (*slope)[2];            /* rise east and north, from -2 to 2 */
} material_texels;

/* What both textures of a kind average to. */
paint material_texture_mean(material_kind kind);

/* Fills CANVAS_SIDE x CANVAS_SIDE texels. Takes about a tenth of a second. Any thread. */
void material_texture_generate(material_kind kind, material_scale scale, material_texels out);

static inline uint8_t material_slope_code(float rise) {
    return (uint8_t)(255 * paint_share(rise / 4 + 0.5f) + 0.5f);
}

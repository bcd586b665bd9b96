/* The part of stamp.h that reads what a stamp brings beside heights. */
#include "compose/stamp.h"

#include "mission/stamp_fields.h"

#include <stdio.h>
#include <string.h>

static int16_t id_of(const material_table *materials, const char *name) {
    return (int16_t)(*name && strcmp(name, "-") != 0 ? material_table_find(materials, name) : NO_MATERIAL);
}

static status read_splat_maps(const object *described, const material_table *materials, block_cache *blocks,
                              stamp_surface *out, fault *why) {
    for (int i = 0; i < STAMP_SPLAT_MAPS; i++) {
        char key[32];
        snprintf(key, sizeof key, "splatMap[%d]", i);
        TRY(stamp_open_raster(described, key, blocks, &out->splats[i], why));
        snprintf(key, sizeof key, "splatMaterials[%d]", i);
        const char *names = out->splats[i].blocks ? object_text(described, key) : "";
        for (int channel = 0; channel < SPLAT_CHANNELS; channel++) {
            out->ids.by_channel[i][channel] = id_of(materials, material_next_name(&names).text);
        }
    }
    return STATUS_OK;
}

static status read_block(const object *described, const material_table *materials, block_cache *blocks,
                         stamp_surface *out, fault *why) {
    TRY(stamp_open_raster(described, "file", blocks, &out->index, why));
    if (!out->index.blocks) return STATUS_OK;
    out->index.channel = TORQUE_INDICES;
    SCOPED(buffer) storage = {0};
    raster_description source = {.names = ""};
    TRY(raster_describe(block_cache_store(blocks), object_asset(described, "terrainFile"), &storage, &source, why));
    raster_name name;
    for (size_t place = 0; place < INDEX_NONE && raster_next_name(&source.names, &name); place++)
        out->ids.by_place[place] = material_table_find(materials, name.text);
    return STATUS_OK;
}

status stamp_surface_from_object(const object *described, const material_table *materials, block_cache *blocks,
                                 stamp_surface *out, fault *why) {
    *out = (stamp_surface){stamp_brings_materials(described), stamp_brings_colors(described),
                           .ids = {NO_MATERIAL, .base = NO_MATERIAL}};
    if (described->kind == CLASS_TERRAIN_BLOCK) return read_block(described, materials, blocks, out, why);
    TRY(stamp_open_raster(described, "indexMap", blocks, &out->index, why));
    material_read_list(described, "splatIds", MATERIAL_MAX_ID, out->ids.by_place);
    if (described->kind != CLASS_TERRAIN_STAMP) return STATUS_OK;
    out->ids.whole = id_of(materials, object_text(described, "material"));
    out->ids.base = id_of(materials, object_text(described, "baseMaterial"));
    TRY(stamp_open_raster(described, "groundMap", blocks, &out->ground, why));
    return read_splat_maps(described, materials, blocks, out, why);
}

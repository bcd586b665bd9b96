#include "compose/bake.h"

#include "base/memory.h"
#include "compose/erosion.h"
#include "compose/raster.h"
#include "compose/raster_builder.h"

#include <sodium.h>

bool bake_find_seed(const object *stamp, uint32_t *seed) {
    if (stamp->kind != CLASS_TERRAIN_STAMP || object_value(stamp, "generator").choice != GENERATOR_ERODED) return false;
    *seed = (uint32_t)object_number(stamp, "seed");
    return true;
}

asset_hash bake_hash(uint32_t seed) {
    SCOPED(buffer) recipe = {0};
    buffer_print(&recipe, "eroded %u", seed);
    asset_hash hash;
    if (sodium_init() < 0) abort();
    /* With a key, so that no upload can have this hash. */
    static const uint8_t key[] = "Terrane's baked generators";
    crypto_generichash(hash.bytes, sizeof hash.bytes, recipe.data, recipe.size, key, sizeof key - 1);
    return hash;
}

bool bake_is_done(store *file, uint32_t seed) {
    asset_hash hash = bake_hash(seed);
    SCOPED(buffer) storage = {0};
    return raster_describe(file, &hash, &storage, &(raster_description){0}, &(fault){{0}}) == STATUS_OK;
}

status bake_run(store *file, uint32_t seed, fault *why) {
    if (bake_is_done(file, seed)) return STATUS_OK;
    raster_description described = {
        {EROSION_SIDE, EROSION_SIDE, .scale = 1, .meaning = SAMPLES_ARE_FRACTIONS}, .spacing_x_m = 1, .spacing_y_m = 1};
    raster_builder *builder = NULL;
    TRY(raster_builder_create(file, &described, &builder, why));
    SCOPED_MEMORY float *heights = erosion_make_mountain(seed);
    status result = STATUS_OK;
    for (int32_t row = 0; row < EROSION_SIDE && result == STATUS_OK; row++) {
        result = raster_builder_add_row(builder, heights + row * EROSION_SIDE, why);
    }
    asset_hash hash = bake_hash(seed);
    if (result == STATUS_OK) result = raster_builder_finish(builder, &hash, why);
    raster_builder_destroy(builder);
    return result;
}

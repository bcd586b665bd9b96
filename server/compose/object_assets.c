#include "compose/object_assets.h"

#include "compose/bake.h"

void object_assets_list(const object *holder, buffer *hashes) {
    for (size_t i = 0; i < holder->fields.count; i++) {
        const asset_hash *hash = &holder->fields.items[i].asset;
        if (asset_hash_is_set(hash)) buffer_append(hashes, hash, sizeof *hash);
    }
    uint32_t seed;
    if (!bake_find_seed(holder, &seed) || !object_is_active(holder)) return;
    asset_hash baked = bake_hash(seed);
    buffer_append(hashes, &baked, sizeof baked);
}

void object_assets_list_all(const object *root, buffer *hashes) {
    for (const object *each = root; each; each = mission_next_within(root, each)) object_assets_list(each, hashes);
}

#include "world/brush_page.h"

#include "store/checkpoint_store.h"
#include "store/damage.h"

static grid page_grid(int32_t *mm) {
    return (grid){mm, PAGE_SIDE, PAGE_SIDE, PAGE_SIDE};
}

status brush_page_load(store *file, uint64_t sheet, page_key key, grid_codec *codec, int32_t *mm, fault *why) {
    buffer stored = {0};
    status result = checkpoint_store_load_brush_page(file, sheet, page_key_id(key), &stored, why);
    if (result == STATUS_OK && !brush_page_decode(codec, buffer_bytes(&stored), mm)) {
        result = FAIL(why, STATUS_DAMAGED, "it is malformed");
        store_note_damage(file, &(damage){DAMAGE_BRUSH_PAGE, sheet, page_key_id(key), *why});
    }
    buffer_free(&stored);
    if (result == STATUS_OK || result == STATUS_NOT_FOUND) return result;
    area ground = page_key_area(key);
    fault_prefix(why, "cannot read the brushwork at %.0f, %.0f (level %d): ", ground.x0, ground.y0, key.level);
    return result;
}

page_key brush_page_key(uint64_t place) {
    return (page_key){PAGE_HEIGHT, (int32_t)(place >> 32 & 15), (int16_t)place, (int16_t)(place >> 16)};
}

void brush_page_encode(grid_codec *codec, int32_t *mm, buffer *out) {
    grid_encode(codec, page_grid(mm), out);
}

bool brush_page_decode(grid_codec *codec, bytes packed, int32_t *mm) {
    wire_reader in = wire_open(packed);
    grid_decode(codec, &in, page_grid(mm));
    return wire_finish(&in);
}

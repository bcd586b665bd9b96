#include "stream/photo_list.h"

#include "base/numbers.h"

void photo_list_read(photo_list *self, const mission *objects) {
    self->count = 0;
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        if (each->kind == CLASS_TERRAIN_PHOTO && object_is_active(each) && object_value(each, "enabled").choice)
            ARRAY_PUSH(self, photo_place_of(each, frame_of(each->parent)));
    }
}

int32_t photo_list_finest_level(const photo_list *self, area ground) {
    int32_t finest = PAGE_LEVELS;
    for (size_t i = 0; i < self->count; i++) {
        area own = self->items[i].bounds;
        if (own.x0 < ground.x1 && ground.x0 < own.x1 && own.y0 < ground.y1 && ground.y0 < own.y1)
            finest = MIN(finest, self->items[i].finest_level);
    }
    return finest;
}

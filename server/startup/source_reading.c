#include "startup/source_reading.h"

#include "base/memory.h"
#include "base/text.h"

void source_keep_map(source_reading *self) {
    static const char *const keys[] = {"crs", "geoOrigin"};
    object *ground = self->defaults.ground = mission_first(self->draft->read.objects, CLASS_TERRAIN);
    const mission *earlier = self->draft->earlier.objects;
    const object *known = earlier ? mission_first(earlier, CLASS_TERRAIN) : NULL;
    if (!known || !*object_text(known, "crs")) known = self->draft->live_ground;
    if (!known || (*object_text(ground, "crs") && !text_same(object_text(ground, "crs"), object_text(known, "crs"))))
        return;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!*object_text(ground, keys[i]) && *object_text(known, keys[i]))
            object_set_field(ground, keys[i], object_text(known, keys[i]));
    }
}

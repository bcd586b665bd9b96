#include "terrain/brush_planes.h"

#include "base/text.h"

#include <string.h>

plane_set plane_set_parse(const char *text) {
    plane_set self = {{0}};
    for (double index; text_scan_number(&text, &index) && index >= 0 && index < PLANE_COUNT; text += strspn(text, " "))
        plane_set_add(&self, (int32_t)index);
    return self;
}

void plane_set_print(const plane_set *self, buffer *out) {
    size_t start = out->size;
    for (int32_t index = 1; index < PLANE_COUNT; index++) {
        if (plane_set_has(self, index) && !plane_is_heights(index))
            buffer_print(out, "%s%d", out->size > start ? " " : "", index);
    }
}

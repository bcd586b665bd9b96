#include "stream/layer_cover.h"

#include "mission/stamp_fields.h"

#include <math.h>

typedef enum finding { FOUND_NOTHING, FOUND_LAYER, FOUND_COVER } finding;

static bool may_cover(const object *above, brush_tool tool) {
    if (tool == BRUSH_PAINT || tool == BRUSH_TINT)
        return !object_is_stamp(above) || stamp_brings_materials(above) || stamp_brings_colors(above);
    if (tool == BRUSH_HOLE || tool == BRUSH_FILL || brush_is_for_plants(tool)) return false;
    int blend = schema_find_field(above->kind, "blend") ? object_value(above, "blend").choice : BLEND_REPLACE;
    return blend != BLEND_ADD && blend != BLEND_SUBTRACT;
}

/* A file's centre sample may lie as far off as its edge. Groups and Torque's terrains count as being everywhere. */
static bool may_reach(const object *above, rect samples) {
    if (!object_value(above, "enabled").choice) return false;
    if (above->kind != CLASS_TERRAIN_STAMP) return true;
    field_value place = object_value(above, "position"), size = object_value(above, "size");
    double x = place.numbers[0], y = place.numbers[1];
    double reach = hypot(size.numbers[0], size.numbers[1]) * (*object_text(above, "file") ? 1 : 0.5);
    return area_overlaps((area){x - reach, y - reach, x + reach, y + reach},
                         (area){samples.x0, samples.y0, samples.x1, samples.y1});
}

static finding search_downwards(const object *parent, uint32_t layer_id, const brush_dab *dab) {
    finding found = FOUND_NOTHING;
    for (const list_node *node = parent->children.last; node && !found; node = node->previous) {
        const object *each = node->item;
        if (each->kind == CLASS_BRUSH_LAYER)
            found = !layer_id || each->id == layer_id ? FOUND_LAYER : FOUND_NOTHING;
        else if (object_is_layer(each) && each->kind != CLASS_TERRAIN_PHOTO && each->kind != CLASS_TERRAIN_LAKE)
            found = may_cover(each, dab->tool) && may_reach(each, brush_dab_samples(dab)) ? FOUND_COVER : FOUND_NOTHING;
        else if (object_is_group(each))
            found = search_downwards(each, layer_id, dab);
    }
    return found;
}

bool layer_cover_may_reach(const mission *objects, uint32_t layer_id, const brush_dab *dab) {
    return search_downwards(&objects->top, layer_id, dab) == FOUND_COVER;
}

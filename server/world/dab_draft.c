#include "world/dab_draft.h"

#include "base/memory.h"
#include "world/effect.h"

static status describe(world *self, const brush_dab *dab, edit_draft *out, fault *why) {
    edit_draft_describe(out, "%s", brush_dab_name(dab));
    out->story.builds_on_ground = brush_reads_ground(dab->tool) || dab->tool == BRUSH_ERASE;
    if (dab->tool != BRUSH_PAINT) return STATUS_OK;
    material_table materials;
    material_table_read(self->objects, &materials);
    const object *material = materials.by_id[dab->material].source;
    if (dab->material && !(material && object_is_material(material)))
        return FAIL(why, STATUS_NOT_FOUND, "this world has no material with the id %d", dab->material);
    edit_draft_describe(out, "paint %s", material ? object_get_label(material).text : "automatic");
    return STATUS_OK;
}

status dab_draft_begin(world *target, uint32_t layer_id, const brush_dab *dab, const layer **brushed, edit_draft *out,
                       fault *why) {
    const layer *found = *brushed = layer_stack_find_brush(target->stack, layer_id);
    if (!found) return FAIL(why, STATUS_NOT_FOUND, "that layer is not a BrushLayer of this world");
    if (found->brush_opacity != 1) {
        return FAIL(why, STATUS_DENIED, "%s is hidden or faded, so it takes no strokes; set enabled and opacity to 1",
                    object_get_label(mission_get(target->objects, found->id)).text);
    }
    out->only_brushwork = true;
    return describe(target, dab, out, why);
}

rect dab_draft_ground(const brush_dab *dab) {
    return rect_widen(brush_dab_samples(dab), brush_margin(dab));
}

void dab_draft_write_heights(const brush_dab *dab, uint32_t layer_id, const int32_t *ground_mm, grid_codec *codec,
                             buffer *effects) {
    rect samples = brush_dab_samples(dab);
    int32_t *differences = memory_alloc(rect_count(samples), sizeof *differences);
    brush_height_differences(dab, &(brush_ground){.samples = dab_draft_ground(dab), .mm = ground_mm}, samples,
                             differences);
    effect_write_stroke(effects, codec, plane_sheet(layer_id, PLANE_HEIGHTS), samples, differences, NULL);
    free(differences);
}

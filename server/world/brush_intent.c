/* The part of intent.h that shapes the ground. */
#include "world/intent.h"

#include "base/memory.h"
#include "world/effect.h"

void edit_draft_free(edit_draft *self) {
    buffer_free(&self->effects);
    buffer_free(&self->claims);
}

status intent_brush(world *self, uint32_t layer_id, const brush_dab *dab, edit_draft *out, fault *why) {
    const layer *target = layer_stack_find_brush(self->stack, layer_id);
    if (!target) return FAIL(why, STATUS_NOT_FOUND, "that layer is not a BrushLayer of this world");
    if (target->brush_opacity != 1) {
        return FAIL(why, STATUS_DENIED, "%s is hidden or faded, so it takes no strokes; set enabled and opacity to 1",
                    object_get_label(mission_get(self->objects, target->id)).text);
    }
    rect samples = brush_dab_samples(dab);
    int32_t *differences = memory_alloc(rect_count(samples), sizeof *differences);
    brush_dab_differences(dab, differences);
    effect_write_heights(&out->effects, self->codec, target->id, samples, differences);
    out->only_brushwork = true;
    free(differences);
    return STATUS_OK;
}

#include "world/dab_work.h"

#include "base/memory.h"
#include "world/damage_report.h"
#include "world/effect.h"
#include "world/height_survey.h"
#include "world/plane_dab.h"

#include <string.h>

enum { QUICK_READING_SIDE = 130, QUICK_SIDE = 322 }; /* samples, for radii of 64 and 160 m */

struct dab_work {
    brush_dab dab;
    uint8_t shape[BRUSH_SHAPE_MAX_SIDE * BRUSH_SHAPE_MAX_SIDE];
    uint32_t layer_id;
    cover above;
    height_survey ground; /* empty unless the tool reads it */
    plane_dab planes;     /* empty for a dab on the heights */
    buffer strokes;
    dab_work *paving;                    /* of a ramp; NULL for none */
    damage_place lack;                   /* of the ground that it read */
    uint64_t brush_moment, stack_number; /* when it began */
};

static bool is_for_heights(const brush_dab *dab) {
    return dab->tool < BRUSH_ERASE;
}

bool dab_work_is_slow(const brush_dab *dab) {
    size_t side = is_for_heights(dab) && !brush_reads_ground(dab->tool) ? QUICK_SIDE : QUICK_READING_SIDE;
    return rect_count(brush_dab_samples(dab)) > side * side;
}

static status find_layer(const world *target, uint32_t layer_id, const layer **out, fault *why) {
    const layer *found = *out = layer_stack_find_brush(target->stack, layer_id);
    if (!found) return FAIL(why, STATUS_NOT_FOUND, "that layer is not a BrushLayer of this world");
    if (found->brush_opacity == 1) return STATUS_OK;
    return FAIL(why, STATUS_DENIED, "%s is hidden or faded, so it takes no strokes; set enabled and opacity to 1",
                object_get_label(mission_get(target->objects, found->id)).text);
}

status dab_work_begin(world *target, uint32_t layer_id, const brush_dab *dab, dab_work **out, fault *why) {
    dab_work *self = *out = memory_alloc(1, sizeof *self);
    const layer *brushed = NULL;
    TRY(find_layer(target, layer_id, &brushed, why));
    self->dab = *dab;
    self->layer_id = brushed->id;
    self->brush_moment = brushwork_moment(target->strokes);
    self->stack_number = target->stack_number;
    if (dab->shape_side)
        self->dab.shape = memcpy(self->shape, dab->shape, (size_t)dab->shape_side * (size_t)dab->shape_side);
    if (dab->tool == BRUSH_RAMP && dab->is_paved) {
        brush_dab paving = brush_dab_paving(dab);
        TRY(dab_work_begin(target, layer_id, &paving, &self->paving, why));
    }
    self->above = cover_begin(target, brushed, brush_dab_samples(dab));
    for (page_kind kind = 0; kind < PAGE_KIND_COUNT; kind++) {
        if (brush_changes_kind(dab->tool, kind)) cover_add_kind(&self->above, target, kind);
    }
    if (brush_reads_ground(dab->tool))
        self->ground = height_survey_begin(target, rect_widen(brush_dab_samples(dab), brush_margin(dab)));
    for (size_t i = 0; i < self->ground.count; i++) cover_lift(&self->above, &self->ground.items[i]);
    return is_for_heights(dab) ? STATUS_OK : plane_dab_begin(&self->planes, target, brushed, &self->dab, why);
}

static void shape_ground(dab_work *self, composer *tool, grid_codec *codec) {
    rect samples = brush_dab_samples(&self->dab);
    int32_t *ground_mm = self->ground.count ? height_survey_compose(&self->ground, tool) : NULL;
    int32_t *differences = memory_alloc(rect_count(samples), sizeof *differences);
    brush_height_differences(&self->dab, &(brush_ground){.samples = self->ground.samples, .mm = ground_mm}, samples,
                             differences);
    cover_cut_heights(&self->above, tool, differences);
    effect_write_stroke(&self->strokes, codec, plane_sheet(self->layer_id, PLANE_HEIGHTS), samples, differences, NULL);
    free(differences);
    free(ground_mm);
}

static void write_strokes(dab_work *self, composer *tool, grid_codec *codec) {
    composer_take_lack(tool);
    if (is_for_heights(&self->dab))
        shape_ground(self, tool, codec);
    else
        plane_dab_write(&self->planes, &self->above, tool, codec, &self->strokes);
    self->lack = composer_take_lack(tool);
    if (self->paving) write_strokes(self->paving, tool, codec);
}

void dab_work_run(dab_work *self) {
    composer *tool = composer_create(kernels_fastest());
    grid_codec *codec = grid_codec_create();
    write_strokes(self, tool, codec);
    grid_codec_destroy(codec);
    composer_destroy(tool);
}

static status describe(const world *target, const brush_dab *dab, edit_draft *out, fault *why) {
    edit_draft_describe(out, "%s", brush_dab_name(dab));
    out->story.builds_on_ground = brush_reads_ground(dab->tool) || dab->tool == BRUSH_ERASE;
    if (dab->tool != BRUSH_PAINT) return STATUS_OK;
    material_table materials;
    material_table_read(target->objects, &materials);
    const object *material = materials.by_id[dab->material].source;
    if (dab->material && !(material && object_is_material(material)))
        return FAIL(why, STATUS_NOT_FOUND, "this world has no material with the id %d", dab->material);
    edit_draft_describe(out, "paint %s", material ? object_get_label(material).text : "automatic");
    return STATUS_OK;
}

static status catch_up(dab_work *self, world *target, const layer *brushed, fault *why) {
    if (self->brush_moment == brushwork_moment(target->strokes) && self->stack_number == target->stack_number)
        return STATUS_OK;
    plane_dab now;
    status result = plane_dab_begin(&now, target, brushed, &self->dab, why);
    if (result == STATUS_OK && !plane_dab_equal(&now, &self->planes)) {
        self->strokes.size = 0;
        plane_dab_write(&now, &self->above, world_get_composer(target), target->codec, &self->strokes);
    }
    plane_dab_free(&self->planes);
    self->planes = now;
    return result;
}

static void declare_planes(const dab_work *self, const world *target, buffer *effects) {
    mission *scratch = mission_create();
    effect_write_planes(effects, mission_add_copy(&scratch->top, mission_get(target->objects, self->layer_id)),
                        &self->planes.planes);
    mission_destroy(scratch);
}

status dab_work_finish(world *target, dab_work *self, edit_draft *out, fault *why) {
    const layer *brushed = NULL;
    TRY(find_layer(target, self->layer_id, &brushed, why));
    TRY(damage_report_refuse(target, self->lack, why));
    out->only_brushwork = true;
    if (self->paving) TRY(dab_work_finish(target, self->paving, out, why));
    TRY(describe(target, &self->dab, out, why));
    if (!is_for_heights(&self->dab)) TRY(catch_up(self, target, brushed, why));
    buffer_append(&out->effects, self->strokes.data, self->strokes.size);
    size_t strokes_size = out->effects.size;
    if (!is_for_heights(&self->dab)) declare_planes(self, target, &out->effects);
    out->only_brushwork &= out->effects.size == strokes_size;
    return STATUS_OK;
}

void dab_work_destroy(dab_work *self) {
    if (!self) return;
    dab_work_destroy(self->paving);
    cover_free(&self->above);
    height_survey_free(&self->ground);
    plane_dab_free(&self->planes);
    buffer_free(&self->strokes);
    free(self);
}

status intent_brush(world *self, uint32_t layer_id, const brush_dab *dab, edit_draft *out, fault *why) {
    dab_work *work = NULL;
    status result = dab_work_begin(self, layer_id, dab, &work, why);
    if (result == STATUS_OK) {
        write_strokes(work, world_get_composer(self), self->codec);
        result = dab_work_finish(self, work, out, why);
    }
    dab_work_destroy(work);
    return result;
}

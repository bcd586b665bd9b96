/* The part of intent.h that works out a dab. */
#include "history/intent.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "compose/damage_report.h"
#include "compose/height_survey.h"
#include "history/effect.h"
#include "history/height_dab.h"
#include "history/plane_dab.h"
#include "history/plant_ids.h"
#include "terrain/page_cells.h"

enum { QUICK_READING_SIDE = 130, QUICK_SIDE = 322 }; /* samples, for radii of 64 and 160 of them */

static bool is_for_heights(const brush_dab *dab) {
    return dab->tool < BRUSH_ERASE;
}

bool intent_brush_is_slow(const brush_dab *dab, int32_t finest_level) {
    size_t side = is_for_heights(dab) && !brush_reads_ground(dab->tool) ? QUICK_SIDE : QUICK_READING_SIDE;
    return rect_count(brush_dab_samples_on(dab, finest_level)) > side * side;
}

rect intent_brush_reach(const brush_dab *dab, int32_t finest_level) {
    return rect_widen(brush_dab_samples(dab), brush_margin(dab, 0, 0) + (finest_level ? BRUSH_FINE_REACH : 0));
}

static status find_layer(const snapshot *now, uint32_t layer_id, const layer **out, fault *why) {
    const layer *found = *out = layer_stack_find_brush(now->stack, layer_id);
    if (!found) return FAIL(why, STATUS_NOT_FOUND, "that layer is not a BrushLayer of this world");
    if (found->brush_opacity == 1) return STATUS_OK;
    return FAIL(why, STATUS_DENIED, "%s is hidden or faded, so it takes no strokes; set enabled and opacity to 1",
                object_get_label(mission_get(now->objects, found->id)).text);
}

static status describe(const snapshot *now, const brush_dab *dab, edit_draft *out, fault *why) {
    edit_draft_describe(out, "%s", brush_dab_name(dab));
    out->story.builds_on_ground = brush_reads_ground(dab->tool) || dab->tool == BRUSH_ERASE;
    if (dab->tool != BRUSH_PAINT) return STATUS_OK;
    material_table materials;
    layer_stack_read_materials(now->stack, now->objects, &materials);
    const object *material = materials.by_id[dab->material].source;
    if (dab->material && !(material && object_is_material(material)))
        return FAIL(why, STATUS_NOT_FOUND, "this world has no material with the id %d", dab->material);
    edit_draft_describe(out, "paint %s", material ? object_get_label(material).text : "automatic");
    return STATUS_OK;
}

static int32_t ground_at(world *self, int64_t x_mm, int64_t y_mm) {
    int32_t level = layer_stack_finest_level(self->now.stack);
    double u, v, spacing_mm = page_spacing_m(level) * 1000;
    int32_t x = cell_holding((double)x_mm / spacing_mm, &u), y = cell_holding((double)y_mm / spacing_mm, &v);
    rect cell = {x, y, x + 2, y + 2};
    composer *tool = world_get_composer(self);
    SCOPED_MEMORY int32_t *corners = level ? height_survey_read_exactly(&self->now, tool, level, cell, NULL)
                                           : height_survey_read(&self->now, tool, cell, NULL);
    return round_to_int32(cell_height_mm(corners, u, v));
}

static status shape_ground(world *self, brush_dab asked, const cover *above, buffer *effects, fault *why) {
    if (asked.is_on_ground[0]) asked.amount_mm = ground_at(self, asked.x_mm, asked.y_mm);
    if (asked.is_on_ground[1]) asked.end_mm[2] = ground_at(self, asked.end_mm[0], asked.end_mm[1]);
    return height_dab_write(self, &asked, above, effects, why);
}

static status write_dab(world *self, const layer *brushed, const brush_dab *dab, edit_draft *out, fault *why) {
    TRY(describe(&self->now, dab, out, why));
    SCOPED(cover) above = {.samples = brush_dab_samples(dab), .brushed = brushed};
    if (dab->tool <= BRUSH_ERASE) cover_add_kind(&above, &self->now, PAGE_HEIGHT);
    out->story.builds_on_ground |= is_for_heights(dab) && above.count; /* how much of it shows depends on the ground */
    composer_take_lack(world_get_composer(self));
    if (dab->tool <= BRUSH_ERASE) TRY(shape_ground(self, *dab, &above, &out->effects, why));
    if (!is_for_heights(dab)) TRY(plane_dab_write(self, brushed, dab, &out->effects, why));
    return damage_report_refuse(&self->now, composer_take_lack(world_get_composer(self)), why);
}

/* The planes know a scatter by its `plantId`. */
static status write_plants(world *self, const layer *brushed, brush_dab dab, edit_draft *out, fault *why) {
    if (dab.tool == BRUSH_CLEAR && !dab.scatter) return write_dab(self, brushed, &dab, out, why);
    const object *scatter = mission_get(self->now.objects, dab.scatter);
    if (!scatter || scatter->kind != CLASS_TERRAIN_SCATTER)
        return FAIL(why, STATUS_NOT_FOUND, "#%u is no TerrainScatter of this world", dab.scatter);
    uint8_t id;
    mission *scratch = mission_create();
    status result = plant_ids_give(self->now.objects, self->now.strokes, mission_add_copy(&scratch->top, scatter),
                                   &out->effects, &id, why);
    mission_destroy(scratch);
    dab.scatter = id;
    if (result == STATUS_OK) result = write_dab(self, brushed, &dab, out, why);
    edit_draft_describe(out, "%s %s", brush_dab_name(&dab), object_get_label(scatter).text);
    return result;
}

status intent_brush(world *self, uint32_t layer_id, const brush_dab *dab, edit_draft *out, fault *why) {
    const layer *brushed = NULL;
    TRY(find_layer(&self->now, layer_id, &brushed, why));
    int32_t finest_level = layer_stack_finest_level(self->now.stack);
    TRY(brush_check_radius(dab->radius_mm / 1000.0, finest_level, why));
    ARRAY_PUSH(&out->read_ground, area_of_rect(intent_brush_reach(dab, finest_level)));
    out->reads = dab->tool == BRUSH_ERASE ? ASPECT_HEIGHTS | ASPECT_PLANES
                                          : (brush_reads_ground(dab->tool) ? ASPECT_SHAPE : 0) |
                                                (dab->is_paved || !is_for_heights(dab) ? ASPECT_PLANES : 0);
    if (brush_is_for_plants(dab->tool)) return write_plants(self, brushed, *dab, out, why);
    if (dab->is_paved) {
        brush_dab paving = brush_dab_paving(dab);
        TRY(write_dab(self, brushed, &paving, out, why));
    }
    TRY(write_dab(self, brushed, dab, out, why));
    if (out->story.builds_on_ground) effect_write_dab(&out->effects, brushed->id, dab);
    return STATUS_OK;
}

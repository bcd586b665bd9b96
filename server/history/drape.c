#include "history/drape.h"

#include "base/memory.h"
#include "compose/damage_report.h"
#include "history/effect.h"
#include "history/road_drape.h"
#include "history/water_drape.h"
#include "mission/spline.h"

#include <math.h>
#include <string.h>

#define SAME_HEIGHT_M 0.05

/* In the order in which they are draped. A row gets all targets of its class at once. */
static const struct {
    class_id of_class;
    status (*drape)(drape_ground *ground, const drape_targets *targets, buffer *notes, fault *why);
} rows[] = {
    {CLASS_TERRAIN_LAKE, lake_drape_all},
    {CLASS_TERRAIN_ROAD, road_drape_all},
    {CLASS_TERRAIN_RIVER, river_drape_all},
};

void drape_targets_free(drape_targets *self) {
    free(self->items);
    *self = (drape_targets){0};
}

bool drape_takes_class(class_id kind) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].of_class == kind) return true;
    }
    return false;
}

status drape_objects(world *at, const drape_targets *targets, buffer *notes, fault *why) {
    SCOPED(drape_ground) ground = {.at = at, .company = targets};
    SCOPED(drape_targets) of_class = {0};
    composer_take_lack(world_get_composer(at));
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        of_class.count = 0;
        for (size_t i = 0; i < targets->count; i++) {
            if (targets->items[i].draped->kind == rows[row].of_class) ARRAY_PUSH(&of_class, targets->items[i]);
        }
        if (of_class.count) TRY(rows[row].drape(&ground, &of_class, notes, why));
    }
    return damage_report_refuse(&at->now, composer_take_lack(world_get_composer(at)), why);
}

static void forget_heights(object *draped) {
    SCOPED(point_list) points = {0};
    if (point_list_read(object_text(draped, "points"), &points, &(fault){{0}}) != STATUS_OK) return;
    for (size_t i = 0; i < points.count; i++) points.items[i].z = NAN;
    object_set_points(draped, "points", &points);
    object_remove_field(draped, "profile");
}

/* Whether draping it afresh gives the heights that it has. Then none that someone has chosen is lost with them. */
static bool has_only_draped_heights(world *at, const object *road) {
    mission *scratch = mission_create();
    object *fresh = mission_add_copy(&scratch->top, road);
    SCOPED(buffer) notes = {0};
    SCOPED(spline) one = {0}, other = {0};
    forget_heights(fresh);
    bool is_same = drape_object(at, fresh, NULL, &notes, &(fault){{0}}) == STATUS_OK &&
                   spline_read_points(road, &one) && spline_read_points(fresh, &other);
    for (size_t i = 0; is_same && i < one.points.count; i++)
        is_same = fabs(one.points.items[i].z - other.points.items[i].z) <= SAME_HEIGHT_M;
    mission_destroy(scratch);
    return is_same;
}

static bool has_only_new_grade(const object *draped, const object *before) {
    return before && draped->kind == CLASS_TERRAIN_ROAD &&
           object_number(draped, "maxGrade") != object_number(before, "maxGrade") &&
           strcmp(object_text(draped, "points"), object_text(before, "points")) == 0;
}

status drape_object(world *at, object *draped, const object *before, buffer *notes, fault *why) {
    if (!drape_takes(draped)) return STATUS_OK;
    if (has_only_new_grade(draped, before) && has_only_draped_heights(at, before)) {
        forget_heights(draped);
        before = NULL;
    }
    return drape_objects(at, &(drape_targets){&(drape_target){draped, before}, 1, 1}, notes, why);
}

status drape_all_within(world *at, object *root, buffer *notes, fault *why) {
    SCOPED(drape_targets) targets = {0};
    for (object *each = root; each; each = mission_next_within(root, each)) {
        if (drape_takes(each)) ARRAY_PUSH(&targets, (drape_target){each, NULL});
    }
    return drape_objects(at, &targets, notes, why);
}

status intent_drape(world *self, uint32_t object_id, edit_draft *out, fault *why) {
    const object *root = mission_get(self->now.objects, object_id);
    if (!root) return FAIL(why, STATUS_NOT_FOUND, "there is no object #%u", object_id);
    edit_draft_describe(out, "drape %.60s", object_get_label(root).text);
    mission *scratch = mission_create();
    for (const object *each = root; each; each = mission_next_within(root, each)) {
        if (object_is_draped(each)) forget_heights(mission_add_copy(&scratch->top, each));
    }
    status result = scratch->top.children.count
                        ? drape_all_within(self, &scratch->top, &out->notes, why)
                        : FAIL(why, STATUS_INVALID, "%s is a %s; only roads, rivers and groups of them are draped",
                               object_get_label(root).text, root->class_name);
    LIST_FOR_EACH (node, &scratch->top.children) {
        const object *draped = node->item;
        effect_write_differences(mission_get(self->now.objects, draped->id), draped, &out->effects);
    }
    mission_destroy(scratch);
    return result;
}

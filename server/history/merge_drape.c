/* The part of merge.h that drapes what the file has brought. */
#include "history/merge.h"

#include "base/memory.h"
#include "history/drape.h"
#include "history/effect.h"

#include <string.h>

static bool has_new_grade(const object *live, const object *before) {
    return before && live->kind == CLASS_TERRAIN_ROAD &&
           object_number(live, "maxGrade") != object_number(before, "maxGrade");
}

/* Each target's fields are also copied into `undraped`, as the effects so far leave them. A road whose heights the file
 * leaves open is draped afresh for a new maxGrade, as it would be in a new world. */
static void find_targets(merge *self, drape_targets *targets, mission *undraped) {
    for (const object *read = mission_next(&self->source->read.objects->top); read; read = mission_next(read)) {
        object *live = drape_takes(read) ? map_get(&self->live, read->id) : NULL;
        const object *before = live ? mission_get(self->real->now.objects, live->id) : NULL;
        if (!live || (before && !merge_fields_differ(before, live))) continue;
        mission_add_copy(&undraped->top, live);
        if (has_new_grade(live, before) && merge_is_draping_of(read, live)) {
            object_set_field(live, "points", object_text(read, "points"));
            before = NULL;
        }
        ARRAY_PUSH(targets, (drape_target){live, before});
    }
}

static status drape_on_merged_ground(merge *self, const drape_targets *targets) {
    SCOPED(buffer) notes = {0};
    world *merged = world_fork(&self->real->now);
    status result = world_apply(merged, buffer_bytes(&self->out->effects), FORWARDS, NULL, self->why);
    if (result == STATUS_OK) result = drape_objects(merged, targets, &notes, self->why);
    world_close(merged);
    for (const char *line = buffer_text(&notes), *end; (end = strchr(line, '\n')); line = end + 1)
        source_draft_note(self->source, "%.*s", (int)(end - line), line);
    return result;
}

status merge_drape(merge *self) {
    SCOPED(drape_targets) targets = {0};
    mission *undraped = mission_create();
    find_targets(self, &targets, undraped);
    status result = targets.count ? drape_on_merged_ground(self, &targets) : STATUS_OK;
    for (const drape_target *each = targets.items; each && each < targets.items + targets.count; each++)
        effect_write_differences(mission_get(undraped, each->draped->id), each->draped, &self->out->effects);
    mission_destroy(undraped);
    return result;
}

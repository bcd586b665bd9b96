#include "history/footprint.h"

#include "base/memory.h"
#include "history/edit_draft.h"
#include "history/effect.h"

#include <string.h>

void footprint_free(footprint *self) {
    free(self->ground.items);
    *self = (footprint){0};
}

/* An undo has an area for each plane of each page. */
static void add_ground(footprint *self, const area_list *ground) {
    for (size_t i = 0; i < ground->count; i++) {
        area each = ground->items[i], last = ground->items[i ? i - 1 : 0];
        if (!i || each.x0 != last.x0 || each.y0 != last.y0 || each.x1 != last.x1 || each.y1 != last.y1)
            ARRAY_PUSH(&self->ground, each);
    }
}

static bool holds_palette(const mission *objects, uint32_t id) {
    const object *root = mission_get(objects, id);
    for (const object *each = root; each; each = mission_next_within(root, each)) {
        if (each->kind == CLASS_BRUSH_LAYER || object_is_material(each)) return true;
    }
    return false;
}

static unsigned aspects_of(const effect *each, const mission *before, const mission *after) {
    if (each->kind != EFFECT_OBJECTS) return plane_is_heights(each->plane_index) ? ASPECT_HEIGHTS : ASPECT_PLANES;
    const mission_change *change = &each->change;
    if (change->kind == CHANGE_FIELD && strcmp(change->key, "planes") == 0) return ASPECT_OBJECTS;
    bool is_palette = holds_palette(before, change->object_id) || holds_palette(after, change->object_id);
    return ASPECT_OBJECTS | ASPECT_HEIGHTS | (is_palette ? ASPECT_PALETTE : 0);
}

void footprint_add_written(footprint *self, const edit_draft *draft, const snapshot *before, const snapshot *after,
                           const world_news *news) {
    self->aspects |= ASPECT_ORDER | ASPECT_AUTHOR |
                     (draft->story.builds_on_ground || draft->story.kind != STORY_EDIT ? ASPECT_SHAPE : 0);
    for (wire_reader in = wire_open(buffer_bytes(&draft->effects)); wire_has_more(&in);) {
        effect each = effect_read(&in);
        self->aspects |= aspects_of(&each, before->objects, after->objects);
    }
    add_ground(self, &news->ground);
}

/* Whether a layer or a material may go depends on strokes anywhere. */
void footprint_add_read(footprint *self, const edit_draft *draft, const footprint *written) {
    self->aspects |= draft->reads | ASPECT_PALETTE | (written->aspects & ASPECT_OBJECTS);
    memcpy(self->author, draft->story.taken.author, sizeof self->author);
    add_ground(self, &draft->read_ground);
    add_ground(self, &written->ground);
    if (!(written->aspects & ASPECT_PALETTE)) return;
    self->aspects |= ASPECTS_LOCAL;
    ARRAY_PUSH(&self->ground, EVERYWHERE);
}

bool footprint_meets(const footprint *one, const footprint *other) {
    unsigned common = one->aspects & other->aspects;
    if (common & (ASPECT_OBJECTS | ASPECT_PALETTE | ASPECT_ORDER)) return true;
    if (common & ASPECT_AUTHOR && memcmp(one->author, other->author, sizeof one->author) == 0) return true;
    for (size_t i = 0; common & ASPECTS_LOCAL && i < one->ground.count; i++) {
        for (size_t j = 0; j < other->ground.count; j++) {
            if (area_overlaps(one->ground.items[i], other->ground.items[j])) return true;
        }
    }
    return false;
}

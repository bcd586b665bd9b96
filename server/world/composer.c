#include "world/composer.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"
#include "terrain/any_page.h"
#include "world/stamp_painter.h"

#include <string.h>

/* The page itself, or a group that is being composed alone. */
typedef struct sheet {
    canvas target;
    int32_t group;
    rect part;
} sheet;

struct composer {
    const kernels *loops;
    stamp_painter *painter;
    const page_plan *plan;
    sheet sheets[MISSION_MAX_DEPTH + 1]; /* each group's memory is made when first needed */
    int depth;
};

void page_plan_free(page_plan *self) {
    for (size_t i = 0; i < self->steps.count; i++) shared_release(self->steps.items[i].brushwork);
    free(self->steps.items);
    shared_release(self->layers);
    *self = (page_plan){0};
}

composer *composer_create(const kernels *loops) {
    composer *self = memory_alloc(1, sizeof *self);
    self->loops = loops;
    self->painter = stamp_painter_create(loops);
    return self;
}

void composer_destroy(composer *self) {
    stamp_painter_destroy(self->painter);
    for (size_t i = 1; i < COUNT_OF(self->sheets); i++) {
        free(self->sheets[i].target.mm);
        free(self->sheets[i].target.cover);
    }
    free(self);
}

static void add_brushwork(const int32_t *differences, double opacity, rect part, int32_t *mm) {
    for (int32_t y = part.y0; y < part.y1; y++) {
        for (int32_t i = y * PAGE_SIDE + part.x0; i < y * PAGE_SIDE + part.x1; i++) {
            int64_t sum = (int64_t)mm[i] + round_to_int32(differences[i] * opacity);
            mm[i] = (int32_t)clamp_integer(sum, -HEIGHT_MAX_MM, HEIGHT_MAX_MM);
        }
    }
}

/* Opens the group, after those around it that are not open yet. */
static void open_group(composer *self, int32_t group) {
    if (group == self->sheets[self->depth].group) return;
    const layer *opened = &self->plan->layers[group];
    open_group(self, opened->group);
    rect part = rect_intersection(self->sheets[self->depth].part,
                                  page_key_part_within(self->plan->key, opened->members.bounds));
    sheet *top = &self->sheets[++self->depth];
    if (!top->target.mm)
        top->target = (canvas){memory_alloc(PAGE_SAMPLES, sizeof(int32_t)), memory_alloc(PAGE_SAMPLES, sizeof(float))};
    top->group = group;
    top->part = part;
    for (int32_t y = part.y0; y < part.y1; y++) {
        memset(top->target.mm + y * PAGE_SIDE + part.x0, 0, (size_t)(part.x1 - part.x0) * sizeof(int32_t));
        memset(top->target.cover + y * PAGE_SIDE + part.x0, 0, (size_t)(part.x1 - part.x0) * sizeof(float));
    }
}

/* How far a group moves the ground. Its heights have faded along with its cover already, so the cover is applied only
 * to what they meet; otherwise a falloff would count twice. */
static double group_change(blend_mode blend, double below, double own, double cover) {
    double replacing = own - cover * below;
    if (blend == BLEND_ADD) return own;
    if (blend == BLEND_SUBTRACT) return -own;
    if (blend == BLEND_MULTIPLY) return below * (own / 1000 - cover);
    if (blend == BLEND_MIN) return MIN(replacing, 0.0);
    return blend == BLEND_MAX ? MAX(replacing, 0.0) : replacing;
}

static void close_group(composer *self) {
    const sheet *top = &self->sheets[self->depth--];
    canvas from = top->target, to = self->sheets[self->depth].target;
    const layer *group = &self->plan->layers[top->group];
    for (int32_t y = top->part.y0; y < top->part.y1; y++) {
        for (int32_t i = y * PAGE_SIDE + top->part.x0; i < y * PAGE_SIDE + top->part.x1; i++) {
            double own = from.mm[i] * group->members.height_scale + from.cover[i] * group->members.lift_mm;
            double change = group->members.opacity * group_change(group->members.blend, to.mm[i], own, from.cover[i]);
            to.mm[i] += round_to_int32(clamp(change, -HEIGHT_MAX_MM - to.mm[i], HEIGHT_MAX_MM - to.mm[i]));
            if (to.cover) to.cover[i] += (float)group->members.opacity * from.cover[i] * (1 - to.cover[i]);
        }
    }
}

static void take_step(composer *self, const plan_step *step) {
    const layer *layers = self->plan->layers, *applied = &layers[step->layer];
    while (self->depth && step->layer >= layers[self->sheets[self->depth].group].members.end) close_group(self);
    open_group(self, applied->group);
    const sheet *top = &self->sheets[self->depth];
    if (step->brushwork)
        add_brushwork(step->brushwork, applied->brush_opacity, top->part, top->target.mm);
    else
        stamp_painter_apply(self->painter, &applied->stamp, self->plan->key, top->part, top->target);
}

void composer_run(composer *self, const page_plan *plan, rect part, void *target) {
    if (plan->key.kind != PAGE_HEIGHT) {
        any_page_decode(plan->key.kind, NULL, (bytes){0}, target);
        return;
    }
    height_page *page = target;
    for (int32_t y = part.y0, base_mm = plan->base_mm; y < part.y1; y++) {
        for (int32_t x = part.x0; x < part.x1; x++) page->mm[y * PAGE_SIDE + x] = base_mm;
    }
    self->plan = plan;
    self->sheets[0] = (sheet){{page->mm, NULL}, NO_GROUP, part};
    for (size_t i = 0; i < plan->steps.count; i++) take_step(self, &plan->steps.items[i]);
    while (self->depth) close_group(self);
    stamp_painter_rest(self->painter);
    page->step_mm = plan->step_mm;
    for (int32_t y = part.y0; y < part.y1; y++) {
        self->loops->quantize(page->mm + y * PAGE_SIDE + part.x0, (size_t)(part.x1 - part.x0), plan->step_mm);
    }
}

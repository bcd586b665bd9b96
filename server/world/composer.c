#include "world/composer.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/shared.h"

struct composer {
    stamp_scratch scratch;
};

void page_plan_free(page_plan *self) {
    for (size_t i = 0; i < self->steps.count; i++) shared_release(self->steps.items[i].brushwork);
    free(self->steps.items);
    *self = (page_plan){0};
}

composer *composer_create(void) {
    composer *self = memory_alloc(1, sizeof *self);
    self->scratch.codec = grid_codec_create();
    return self;
}

void composer_destroy(composer *self) {
    grid_codec_destroy(self->scratch.codec);
    free(self->scratch.window.samples);
    free(self);
}

static void add_brushwork(const plan_step *step, rect part, int32_t *mm) {
    for (int32_t y = part.y0; y < part.y1; y++) {
        for (int32_t i = y * PAGE_SIDE + part.x0; i < y * PAGE_SIDE + part.x1; i++) {
            int64_t sum = (int64_t)mm[i] + round_to_int32(step->brushwork[i] * step->brush_opacity);
            mm[i] = (int32_t)clamp_integer(sum, -HEIGHT_MAX_MM, HEIGHT_MAX_MM);
        }
    }
}

void composer_run(composer *self, const page_plan *plan, rect part, height_page *page) {
    for (int32_t y = part.y0; y < part.y1; y++) {
        for (int32_t x = part.x0; x < part.x1; x++) page->mm[y * PAGE_SIDE + x] = plan->base_mm;
    }
    for (size_t i = 0; i < plan->steps.count; i++) {
        const plan_step *step = &plan->steps.items[i];
        if (step->brushwork)
            add_brushwork(step, part, page->mm);
        else
            stamp_apply(&step->stamp, plan->key, part, &self->scratch, page->mm);
    }
    page->step_mm = plan->step_mm;
    height_page_quantize(page, part);
}

#include "world/height_survey.h"

#include "base/memory.h"

#include <string.h>

height_survey height_survey_begin(world *source, rect samples) {
    height_survey self = {.samples = samples};
    rect pages = page_range_holding(samples);
    for (page_key key = {PAGE_HEIGHT, 0, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++) ARRAY_PUSH(&self, world_plan(source, key));
    }
    return self;
}

void height_survey_free(height_survey *self) {
    for (size_t i = 0; i < self->count; i++) page_plan_free(&self->items[i]);
    free(self->items);
    *self = (height_survey){0};
}

int32_t *height_survey_compose(const height_survey *self, composer *tool) {
    int32_t *mm = memory_alloc(rect_count(self->samples), sizeof *mm);
    height_page *page = memory_alloc(1, sizeof *page);
    for (size_t i = 0; i < self->count; i++) {
        page_key key = self->items[i].key;
        rect part = page_key_part(key, self->samples);
        composer_run(tool, &self->items[i], part, page);
        for (int32_t y = part.y0; y < part.y1; y++)
            memcpy(mm + rect_index(self->samples, key.x * PAGE_SIDE + part.x0, key.y * PAGE_SIDE + y),
                   page->mm + y * PAGE_SIDE + part.x0, (size_t)(part.x1 - part.x0) * sizeof *mm);
    }
    free(page);
    return mm;
}

int32_t *height_survey_read(world *source, rect samples) {
    if (!source->own_composer) source->own_composer = composer_create(kernels_fastest());
    height_survey survey = height_survey_begin(source, samples);
    int32_t *mm = height_survey_compose(&survey, source->own_composer);
    height_survey_free(&survey);
    return mm;
}

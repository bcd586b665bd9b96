#include "world/height_survey.h"

#include "base/memory.h"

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
        composer_run(tool, &self->items[i], page_key_part(key, self->samples), page);
        page_key_copy_part(key, page->mm, self->samples, mm);
    }
    free(page);
    return mm;
}

int32_t *height_survey_read(world *source, rect samples) {
    height_survey survey = height_survey_begin(source, samples);
    int32_t *mm = height_survey_compose(&survey, world_get_composer(source));
    height_survey_free(&survey);
    return mm;
}

#include "compose/height_survey.h"

#include "base/memory.h"

int32_t *height_survey_read(const snapshot *source, composer *tool, rect samples, const cover *lifted) {
    int32_t *mm = memory_alloc(rect_count(samples), sizeof *mm);
    height_page *page = memory_alloc(1, sizeof *page);
    rect pages = page_range_holding(samples);
    for (page_key key = {PAGE_HEIGHT, 0, 0, pages.y0}; key.y < pages.y1; key.y++) {
        for (key.x = pages.x0; key.x < pages.x1; key.x++) {
            page_plan plan = snapshot_plan(source, key);
            if (lifted) cover_lift(lifted, &plan);
            composer_run(tool, &plan, page_key_part(key, samples), page);
            page_key_copy_part(key, page->mm, samples, mm);
            page_plan_free(&plan);
        }
    }
    free(page);
    return mm;
}

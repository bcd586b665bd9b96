#include "compose/height_survey.h"

#include "base/memory.h"

int32_t *height_survey_read(const snapshot *source, composer *tool, rect samples, const cover *lifted) {
    int32_t *mm = memory_alloc(rect_count(samples), sizeof *mm);
    SCOPED_MEMORY height_page *page = memory_alloc(1, sizeof *page);
    FOR_EACH_PAGE (key, PAGE_HEIGHT, 0, page_range_holding(samples)) {
        SCOPED(page_plan) plan = snapshot_plan(source, key);
        if (lifted) cover_lift(lifted, &plan);
        composer_run(tool, &plan, page_key_part(key, samples), page);
        page_key_copy_part(key, page->mm, samples, mm);
    }
    return mm;
}

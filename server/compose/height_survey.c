#include "compose/height_survey.h"

#include "base/memory.h"

static int32_t *survey(const snapshot *source, composer *tool, int32_t level, rect samples, const cover *lifted,
                       bool is_exact) {
    int32_t *mm = memory_alloc(rect_count(samples), sizeof *mm);
    SCOPED_MEMORY height_page *page = memory_alloc(1, sizeof *page);
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, page_range_holding(samples)) {
        SCOPED(page_plan) plan = snapshot_plan(source, key);
        if (is_exact) cover_make_plan_exact(&plan);
        if (lifted) cover_lift(lifted, &plan);
        composer_run(tool, &plan, page_key_part(key, samples), page);
        page_key_copy_part(key, page->mm, samples, mm);
    }
    return mm;
}

int32_t *height_survey_read(const snapshot *source, composer *tool, rect samples, const cover *lifted) {
    return survey(source, tool, 0, samples, lifted, false);
}

int32_t *height_survey_read_exactly(const snapshot *source, composer *tool, int32_t level, rect samples,
                                    const cover *lifted) {
    return survey(source, tool, level, samples, lifted, true);
}

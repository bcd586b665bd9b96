#include "pages/height_query.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "compose/damage_report.h"
#include "terrain/page_cells.h"

/* Neighbouring places mostly share a page, so the last plan is kept. */
static void turn_to(const snapshot *source, page_key key, page_plan *plan) {
    if (page_key_id(plan->key) == page_key_id(key)) return;
    page_plan_free(plan);
    *plan = snapshot_plan(source, key);
}

/* As a client reads it: level 0 is the ground wherever it has no detail. */
static int32_t finest_level_at(const snapshot *source, const double place[2], page_plan *plan) {
    rect pages = page_range_holding(page_samples_spanning(0, area_at(place[0], place[1])));
    turn_to(source, (page_key){PAGE_HEIGHT, 0, pages.x0, pages.y0}, plan);
    return plan->detail & 1 << PAGE_HEIGHT ? layer_stack_finest_level(source->stack) : 0;
}

static void write_height(const snapshot *source, int32_t level, const double place[2], page_plan *plan, composer *tool,
                         height_page *page, buffer *out) {
    if (level == SAMPLE_FINEST) level = finest_level_at(source, place, plan);
    double per_metre = 1 / page_spacing_m(level), u, v;
    int32_t x = cell_holding(place[0] * per_metre, &u), y = cell_holding(place[1] * per_metre, &v), corners[4] = {0};
    rect cell = {x, y, x + 1 + (u != 0), y + 1 + (v != 0)},
         pages = page_range_holding(cell); /* the corners with any weight */
    bool is_hole = false;
    FOR_EACH_PAGE (key, PAGE_HEIGHT, level, pages) {
        turn_to(source, key, plan);
        rect part = page_key_part(key, cell);
        composer_run(tool, plan, part, page);
        page_key_copy_part(key, page->mm, (rect){x, y, x + 2, y + 2}, corners);
        if (key.x == pages.x0 && key.y == pages.y0) is_hole = height_page_is_hole(page, part.y0 * PAGE_SIDE + part.x0);
    }
    wire_write_double(out, cell_height_mm(corners, u, v) / 1000);
    wire_write_unsigned(out, is_hole);
}

status height_query_answer(const snapshot *source, const sample_message *asked, buffer *out, fault *why) {
    composer *tool = composer_create(kernels_fastest());
    height_page *page = memory_alloc(1, sizeof *page);
    page_plan plan = {.key.kind = PAGE_KIND_COUNT};
    status result = STATUS_OK;
    for (wire_reader in = wire_open(asked->places); result == STATUS_OK && wire_has_more(&in);) {
        double place[2];
        for (int axis = 0; axis < 2; axis++) place[axis] = wire_read_double(&in);
        if (in.failed || !page_place_is_in_world(place[0], place[1]))
            result = FAIL(why, STATUS_INVALID, "expected places within %d m of the origin", WORLD_EXTENT_M);
        else
            write_height(source, (int32_t)asked->level, place, &plan, tool, page, out);
    }
    if (result == STATUS_OK) result = damage_report_refuse(source, composer_take_lack(tool), why);
    page_plan_free(&plan);
    free(page);
    composer_destroy(tool);
    return result;
}

#include "serve/height_query.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "terrain/page_cells.h"

/* The corners of the place's cell that have any weight. */
static rect corners_of(const height_query *self, size_t index, double *u, double *v) {
    double per_metre = 1 / page_spacing_m(self->level);
    int32_t x = cell_holding(self->places[index][0] * per_metre, u),
            y = cell_holding(self->places[index][1] * per_metre, v);
    return (rect){x, y, x + 1 + (*u != 0), y + 1 + (*v != 0)};
}

static const page_plan *find_plan(const height_query *self, page_key key) {
    for (const page_plan *each = self->plans.items + self->plans.count;
         self->plans.count && each-- > self->plans.items;) {
        if (each->key.x == key.x && each->key.y == key.y) return each;
    }
    return NULL;
}

status height_query_plan(height_query *self, const snapshot *source, const sample_message *asked, fault *why) {
    self->level = (int32_t)asked->level;
    for (wire_reader in = wire_open(asked->places); wire_has_more(&in); self->count++) {
        double *place = self->places[self->count], u, v;
        for (int axis = 0; axis < 2; axis++) place[axis] = wire_read_double(&in);
        if (in.failed || !page_place_is_in_world(place[0], place[1]))
            return FAIL(why, STATUS_INVALID, "expected places within %d m of the origin", WORLD_EXTENT_M);
        rect pages = page_range_holding(corners_of(self, self->count, &u, &v));
        for (page_key key = {PAGE_HEIGHT, self->level, 0, pages.y0}; key.y < pages.y1; key.y++) {
            for (key.x = pages.x0; key.x < pages.x1; key.x++) {
                if (!find_plan(self, key)) ARRAY_PUSH(&self->plans, snapshot_plan(source, key));
            }
        }
    }
    return STATUS_OK;
}

void height_query_answer(height_query *self, composer *tool) {
    height_page *page = memory_alloc(1, sizeof *page);
    for (size_t i = 0; i < self->count; i++) {
        double u, v;
        rect cell = corners_of(self, i, &u, &v), pages = page_range_holding(cell);
        int32_t corners[4] = {0};
        bool is_hole = false;
        for (page_key key = {PAGE_HEIGHT, self->level, 0, pages.y0}; key.y < pages.y1; key.y++) {
            for (key.x = pages.x0; key.x < pages.x1; key.x++) {
                rect part = page_key_part(key, cell);
                composer_run(tool, find_plan(self, key), part, page);
                page_key_copy_part(key, page->mm, (rect){cell.x0, cell.y0, cell.x0 + 2, cell.y0 + 2}, corners);
                if (key.x == pages.x0 && key.y == pages.y0)
                    is_hole = height_page_is_hole(page, part.y0 * PAGE_SIDE + part.x0);
            }
        }
        wire_write_double(&self->answer, cell_height_mm(corners, u, v) / 1000);
        wire_write_unsigned(&self->answer, is_hole);
    }
    self->lack = composer_take_lack(tool);
    free(page);
}

void height_query_free(height_query *self) {
    for (size_t i = 0; i < self->plans.count; i++) page_plan_free(&self->plans.items[i]);
    free(self->plans.items);
    buffer_free(&self->answer);
}

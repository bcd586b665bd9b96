#include "editor/area_outlines.h"

#include "base/numbers.h"

#include <string.h>

#define REFRESH_S 3.0
enum { PIECES_A_SIDE = 24 };

static double distance_to(const area_outline *self, vector eye) {
    return hypot(eye.x - clamp(eye.x, self->x0, self->x1), eye.y - clamp(eye.y, self->y0, self->y1));
}

static area_outline outline_of(const workbench *bench, const terrane_area *ground) {
    area_outline made = {"", ground->x0, ground->y0, ground->x1, ground->y1, !workbench_has_role(bench, "admin")};
    for (size_t i = 0; i < ground->keeper_count; i++)
        made.keeps_you_out &= strcmp(ground->keepers[i], terrane_get_info(bench->client)->user) != 0;
    snprintf(made.caption, sizeof made.caption, "%s: protected", ground->name);
    return made;
}

static void keep_if_near(area_outlines *self, area_outline candidate, vector eye) {
    double distance = distance_to(&candidate, eye);
    size_t at = MIN(self->count, (size_t)AREA_OUTLINES_MAX - 1);
    if (at < self->count && distance_to(&self->nearest[at], eye) <= distance) return;
    self->count = at + 1;
    for (; at > 0 && distance_to(&self->nearest[at - 1], eye) > distance; at--)
        self->nearest[at] = self->nearest[at - 1];
    self->nearest[at] = candidate;
}

static void draw_outline(const area_outline *self, const viewport *view) {
    const vector corners[] = {
        {self->x0, self->y0, 0}, {self->x1, self->y0, 0}, {self->x1, self->y1, 0}, {self->x0, self->y1, 0}};
    vector rim[4 * PIECES_A_SIDE + 1];
    for (int i = 0; i <= 4 * PIECES_A_SIDE; i++) {
        int side = i / PIECES_A_SIDE;
        vector place =
            vector_between(corners[side % 4], corners[(side + 1) % 4], (double)(i % PIECES_A_SIDE) / PIECES_A_SIDE);
        rim[i] = viewport_drape(view, place.x, place.y, i ? rim[i - 1].z : 0);
    }
    uint32_t color = self->keeps_you_out ? UI_RED : UI_WHITE;
    viewport_draw_path(view, rim, 4 * PIECES_A_SIDE + 1, color, 1.5f);
    vector middle = vector_between(corners[0], corners[2], 0.5);
    viewport_draw_tag(view, viewport_drape(view, middle.x, middle.y, rim[0].z), 0, color, self->caption);
}

void area_outlines_draw(area_outlines *self, workbench *bench) {
    const terrane_result *result =
        workbench_keep_asking(bench, &self->request, &self->asked_s, REFRESH_S, terrane_areas);
    if (result) self->count = 0;
    for (size_t i = 0; result && i < result->area_count; i++)
        keep_if_near(self, outline_of(bench, &result->areas[i]), bench->view.eye);
    for (size_t i = 0; i < self->count; i++) draw_outline(&self->nearest[i], &bench->view);
}

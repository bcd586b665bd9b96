#include "editor/avatars.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

#define NEAREST_M 1.0 /* any closer, and the figure would fill the view */
#define LEAST_FIGURE_M 0.6
enum { FIGURE_POINTS = 26 };

uint32_t avatars_color(const char *name) {
    static const uint32_t colors[] = {0xff9f43ff, 0x54d6ffff, 0xff7ac8ff, 0xa5f25cff, 0xc49bffff, 0x4ff0c4ff};
    return colors[text_hash(name) % COUNT_OF(colors)];
}

static void tell_of_new_role(avatars *self, workbench *bench) {
    const char *role = terrane_get_info(bench->client)->role;
    if (strcmp(role, self->role) == 0) return;
    char text[64];
    snprintf(text, sizeof text, "Your role is now %s.", role);
    if (*self->role) message_log_announce(&bench->log, UI_YELLOW, text, bench->now_s);
    snprintf(self->role, sizeof self->role, "%s", role);
}

void avatars_listen(avatars *self, workbench *bench) {
    tell_of_new_role(self, bench);
    for (const terrane_chat *line; (line = terrane_next_chat(bench->client, self->heard)); self->heard = line->number) {
        char text[sizeof line->name + sizeof line->text + 2];
        snprintf(text, sizeof text, "%s: %s", line->name, line->text);
        message_log_announce(&bench->log, avatars_color(line->name), text, bench->now_s);
    }
}

/* A head, and the pyramid of what it sees. It keeps a size on the screen, so that it shows from afar. */
static void draw_figure(const viewport *view, const terrane_person *person, uint32_t color) {
    viewport theirs = {0};
    viewport_aim(&theirs, &person->presence.eye, view->size);
    ui_point head;
    if (vector_length(vector_minus(theirs.eye, view->eye)) < NEAREST_M || !viewport_project(view, theirs.eye, &head))
        return;
    double unit = viewport_metres_per_point(view, theirs.eye), length = fmax(FIGURE_POINTS * unit, LEAST_FIGURE_M);
    vector ahead = vector_step(theirs.eye, theirs.forward, length), corners[5];
    for (int i = 0; i < 5; i++) {
        vector side = vector_step(ahead, theirs.right, ((i + 1) & 2 ? 0.5 : -0.5) * length);
        corners[i] = vector_step(side, theirs.up, (i & 2 ? 0.3 : -0.3) * length);
        if (i) viewport_draw_line(view, theirs.eye, corners[i], color, 1);
    }
    viewport_draw_path(view, corners, COUNT_OF(corners), color, 1.5f);
    viewport_draw_line(view, theirs.eye, viewport_drape(view, theirs.eye.x, theirs.eye.y, theirs.eye.z), color - 0xa0,
                       1);
    float points = (float)(length / unit);
    ui_draw_disc(head, points / 4 + 1.5f, UI_SHADE);
    ui_draw_disc(head, points / 4, color);
    viewport_draw_tag(view, theirs.eye, -points - 12, color, person->name);
}

static void draw_brush(const viewport *view, const terrane_person *person, uint32_t color) {
    vector centre = viewport_drape(view, person->presence.brush_x, person->presence.brush_y, NAN);
    if (isnan(centre.z)) return;
    viewport_draw_ring(view, centre, person->presence.brush_radius, color, 2);
    viewport_draw_tag(view, centre, 12, color, person->name);
}

void avatars_draw(const workbench *bench) {
    size_t count;
    const terrane_person *people = terrane_get_people(bench->client, &count);
    for (size_t i = count; i-- > 0;) {
        uint32_t color = avatars_color(people[i].name);
        if (people[i].presence.brush_radius > 0) draw_brush(&bench->view, &people[i], color);
        draw_figure(&bench->view, &people[i], color);
    }
}

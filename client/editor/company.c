#include "editor/company.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

#define REFRESH_S 2.0
#define NEAREST_M 1.0 /* any closer, and the figure would fill the view */
#define LEAST_FIGURE_M 0.6
enum { FIGURE_POINTS = 26 };

void company_free(company *self) {
    free(self->everyone.items);
}

uint32_t company_color(const char *name) {
    static const uint32_t colors[] = {0xff9f43ff, 0x54d6ffff, 0xff7ac8ff, 0xa5f25cff, 0xc49bffff, 0x4ff0c4ff};
    return colors[text_hash(name) % COUNT_OF(colors)];
}

void company_listen(company *self, workbench *bench) {
    for (const terrane_chat *line; (line = terrane_next_chat(bench->client, self->heard)); self->heard = line->number) {
        char text[sizeof line->name + sizeof line->text + 2];
        snprintf(text, sizeof text, "%s: %s", line->name, line->text);
        transcript_announce(&bench->log, company_color(line->name), text, bench->now_s);
    }
}

/* A head, and the pyramid of what it sees. It keeps a size on the screen, so that it shows from afar. */
static void draw_figure(const sight *view, const terrane_person *person, uint32_t color) {
    sight theirs = {0};
    sight_aim(&theirs, &person->presence.eye, view->size);
    ui_point head;
    if (vector_length(vector_minus(theirs.eye, view->eye)) < NEAREST_M || !sight_project(view, theirs.eye, &head))
        return;
    double unit = sight_metres_per_point(view, theirs.eye), length = fmax(FIGURE_POINTS * unit, LEAST_FIGURE_M);
    vector ahead = vector_step(theirs.eye, theirs.forward, length), corners[5];
    for (int i = 0; i < 5; i++) {
        vector side = vector_step(ahead, theirs.right, ((i + 1) & 2 ? 0.5 : -0.5) * length);
        corners[i] = vector_step(side, theirs.up, (i & 2 ? 0.3 : -0.3) * length);
        if (i) sight_draw_line(view, theirs.eye, corners[i], color, 1);
    }
    sight_draw_path(view, corners, COUNT_OF(corners), color, 1.5f);
    sight_draw_line(view, theirs.eye, sight_drape(view, theirs.eye.x, theirs.eye.y, theirs.eye.z), color - 0xa0, 1);
    float points = (float)(length / unit);
    ui_draw_disc(head, points / 4 + 1.5f, UI_SHADE);
    ui_draw_disc(head, points / 4, color);
    ui_draw_tag((ui_point){head.x - ui_text_size(person->name).x / 2, head.y - points - 12}, color, person->name, 0);
}

static void draw_brush(const sight *view, const terrane_person *person, uint32_t color) {
    vector centre = sight_drape(view, person->presence.brush_x, person->presence.brush_y, NAN);
    ui_point at;
    if (isnan(centre.z)) return;
    sight_draw_ring(view, centre, person->presence.brush_radius, color, 2);
    if (sight_project(view, centre, &at))
        ui_draw_tag((ui_point){at.x - ui_text_size(person->name).x / 2, at.y + 12}, color, person->name, 0);
}

void company_draw(const workbench *bench) {
    size_t count;
    const terrane_person *people = terrane_get_people(bench->client, &count);
    for (size_t i = count; i-- > 0;) {
        uint32_t color = company_color(people[i].name);
        if (people[i].presence.brush_radius > 0) draw_brush(&bench->view, &people[i], color);
        draw_figure(&bench->view, &people[i], color);
    }
}

static int you_first_then_by_name(const void *a, const void *b) {
    const terrane_person *one = a, *other = b;
    int order = one->is_you != other->is_you ? other->is_you - one->is_you : strcmp(one->name, other->name);
    return order ? order : (one->id > other->id) - (one->id < other->id);
}

static void refresh(company *self, workbench *bench) {
    const terrane_result *result = workbench_keep_asking(bench, &self->request, &self->asked_s, REFRESH_S, terrane_who);
    if (!result) return;
    self->everyone.count = 0;
    for (size_t i = 0; i < result->person_count; i++) {
        ARRAY_PUSH(&self->everyone, result->people[i]);
    }
    if (self->everyone.count)
        qsort(self->everyone.items, self->everyone.count, sizeof(terrane_person), you_first_then_by_name);
}

static void show_person(workbench *bench, const terrane_person *person) {
    ui_push_number((uint32_t)person->id);
    ui_begin_disabled(person->is_you || !person->has_presence);
    if (ui_button("Go to", 0, false)) workbench_order_with_text(bench, "goto ", person->name);
    ui_end_disabled();
    ui_same_line();
    ui_text(company_color(person->name), "%s", person->name);
    ui_same_line();
    ui_text(UI_GREY, "%s%s", person->role, person->is_you ? ", you" : "");
    ui_pop_id();
}

void company_show(company *self, workbench *bench) {
    ui_box area = bench->world_area;
    if (!ui_begin_window("People", (ui_box){area.x + 8, area.y + 8, 250, 150}, &bench->kept.shows_people)) return;
    refresh(self, bench);
    ui_begin_region("people", -26);
    for (size_t i = 0; i < self->everyone.count; i++) show_person(bench, &self->everyone.items[i]);
    ui_end_region();
    ui_next_width(-1);
    ui_typing typing = {.takes_focus = self->keeps_typing};
    self->keeps_typing =
        ui_text_field("##say", "Say something", self->saying, sizeof self->saying, &typing) && *self->saying;
    if (self->keeps_typing) {
        workbench_order_with_text(bench, "say ", self->saying);
        *self->saying = 0;
    }
    ui_end();
}

#include "editor/people_panel.h"

#include "base/clock.h"
#include "editor/avatars.h"

#include <math.h>
#include <string.h>

#define REFRESH_S 1.0
enum { ROW_HEIGHT = 24 };

static const char *const roles[] = {"viewer", "editor", "admin"};

void people_panel_free(people_panel *self) {
    free(self->everyone.items);
    free(self->invitations.items);
}

static int you_first_then_by_name(const void *a, const void *b) {
    const terrane_person *one = a, *other = b;
    int order = one->is_you != other->is_you ? other->is_you - one->is_you : strcmp(one->name, other->name);
    return order ? order : (one->id > other->id) - (one->id < other->id);
}

static void refresh(people_panel *self, workbench *bench) {
    const terrane_result *result = workbench_keep_asking(bench, &self->request, &self->asked_s, REFRESH_S, terrane_who);
    if (!result) return;
    self->everyone.count = 0;
    for (size_t i = 0; i < result->person_count; i++) ARRAY_PUSH(&self->everyone, result->people[i]);
    if (self->everyone.count)
        qsort(self->everyone.items, self->everyone.count, sizeof(terrane_person), you_first_then_by_name);
}

static void show_rights_menu(workbench *bench, const terrane_person *person) {
    if (!ui_begin_menu("Rights", NULL)) return;
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        if (ui_selectable(roles[i], strcmp(person->role, roles[i]) == 0))
            workbench_queue(bench, "role %s %s", person->key, roles[i]);
    }
    ui_separator();
    if (ui_menu_item("Kick")) workbench_queue(bench, "kick %s", person->key);
    if (ui_menu_item("Ban")) workbench_queue(bench, "ban %s", person->key);
    ui_item_help("Refuses their key until `unban` in the console.");
    ui_end();
}

static void show_person(void *context, size_t index) {
    people_panel *self = context;
    workbench *bench = self->bench;
    const terrane_person *person = &self->everyone.items[index];
    ui_begin_id(person->id);
    ui_begin_disabled(person->is_you || !person->has_presence);
    if (ui_button("Go to", 0, false)) workbench_queue_with_text(bench, "goto ", person->name);
    ui_end();
    ui_same_line(0);
    if (workbench_has_role(bench, "admin")) {
        ui_begin_disabled(person->is_you);
        show_rights_menu(bench, person);
        ui_end();
        ui_same_line(0);
    }
    ui_text(avatars_color(person->name), "%s", person->name);
    ui_same_line(0);
    ui_text(UI_GREY, "%s%s", person->role, person->is_you ? ", you" : "");
    ui_end();
}

static void show_open_invitation(void *context, size_t index) {
    people_panel *self = context;
    const terrane_open_invitation *each = &self->invitations.items[index];
    ui_begin_id(strtoull(each->id, NULL, 16));
    if (ui_button("Withdraw", 0, false)) workbench_queue(self->bench, "uninvite %s", each->id);
    ui_same_line(0);
    ui_text(UI_WHITE, "%s", each->role);
    ui_same_line(0);
    double hours = (double)(each->expires_ms - clock_wall_ms()) / 3600e3;
    ui_text(UI_GREY, "%.1f %s left, by %s", hours < 48 ? fmax(hours, 0) : hours / 24, hours < 48 ? "hours" : "days",
            *each->issuer ? each->issuer : "the operator");
    ui_item_help(each->id);
    ui_end();
}

/* The server is asked only while the list is on show. */
static void show_open_invitations(people_panel *self, workbench *bench) {
    if (!ui_begin_menu("List", "Lists the invitations that nobody has used yet.")) return;
    const terrane_result *result = workbench_keep_asking(bench, &self->invitations_request, &self->invitations_asked_s,
                                                         REFRESH_S, terrane_invitations);
    if (result) self->invitations.count = 0, self->knows_invitations = true;
    for (size_t i = 0; result && i < result->invitation_count; i++)
        ARRAY_PUSH(&self->invitations, result->invitations[i]);
    if (!self->invitations.count)
        ui_text(UI_GREY, "%s", self->knows_invitations ? "No invitation is open." : "Asking...");
    ui_rows(self->invitations.count, show_open_invitation, self);
    ui_end();
}

static void show_invitations(people_panel *self, workbench *bench) {
    ui_label(UI_GREY, "Invite");
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        ui_same_line(0);
        if (ui_button(roles[i], 0, false)) workbench_queue(bench, "invite %s", roles[i]);
        ui_item_help("Makes an invitation for one person, and copies it to the clipboard.");
    }
    ui_same_line(0);
    ui_begin_disabled(!*bench->invitation);
    if (ui_button("Copy", 0, false)) workbench_copy_invitation(bench);
    ui_item_help("Copies the last invitation again.");
    ui_end();
    ui_same_line(0);
    show_open_invitations(self, bench);
}

static void show_chat_line(people_panel *self, workbench *bench) {
    ui_next_width(-1);
    ui_typing typing = {.takes_focus = self->keeps_typing};
    self->keeps_typing =
        ui_text_field("##say", "Say something", self->saying, sizeof self->saying, &typing) && *self->saying;
    if (!self->keeps_typing) return;
    workbench_queue_with_text(bench, "say ", self->saying);
    *self->saying = 0;
}

void people_panel_show(people_panel *self, workbench *bench) {
    ui_box area = bench->world_area;
    if (!ui_begin_window("People", (ui_box){area.x + 8, area.y + 8, 300, 180}, &bench->kept.shows_people)) return;
    self->bench = bench;
    refresh(self, bench);
    bool is_admin = workbench_has_role(bench, "admin");
    ui_begin_region("people", -2 - ROW_HEIGHT * (is_admin ? 2.0f : 1.0f));
    ui_rows(self->everyone.count, show_person, self);
    ui_end();
    if (is_admin) show_invitations(self, bench);
    show_chat_line(self, bench);
    ui_end();
}

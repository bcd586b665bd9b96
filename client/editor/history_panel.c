#include "editor/history_panel.h"

#include "base/numbers.h"
#include "editor/avatars.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#define REFRESH_S 1.0
enum { TIME_WIDTH = 62, USER_WIDTH = 76 };

static terrane_request ask(terrane_client *client, terrane_error *error) {
    return terrane_history(client, 0, HISTORY_PANEL_STEPS, error);
}

static void write_time(int64_t time_ms, bool with_date, char *text, size_t size) {
    time_t seconds = (time_t)(time_ms / 1000);
    const struct tm *local = localtime(&seconds);
    if (!local || !strftime(text, size, with_date ? "%Y-%m-%d %H:%M:%S" : "%H:%M:%S", local)) *text = 0;
}

static void show_help(const terrane_step *step, bool is_admin) {
    char date[32], help[512];
    write_time(step->time_ms, true, date, sizeof date);
    snprintf(help, sizeof help, "%s%s\n%s, %s\nEdits %" PRIu64 " to %" PRIu64 "\n%s%s", step->what,
             step->is_undone ? " (undone)" : "", step->user, date, step->first_edit, step->last_edit,
             step->has_place ? "Click to go there. " : "", is_admin ? "Right-click to roll back." : "");
    ui_item_help(help);
}

static void show_step(void *context, size_t index) {
    history_panel *self = context;
    const terrane_step *step = &self->steps[index];
    char text[160];
    ui_begin_id(step->first_edit);
    write_time(step->time_ms, false, text, sizeof text);
    ui_label(UI_GREY, text);
    ui_same_line(TIME_WIDTH);
    ui_begin_clip((ui_box){ui_cursor().x, ui_cursor().y, USER_WIDTH - 6, 40});
    ui_label(avatars_color(step->user), step->user);
    ui_end();
    ui_same_line(TIME_WIDTH + USER_WIDTH);
    double x = (step->x0 + step->x1) / 2, y = (step->y0 + step->y1) / 2;
    *text = 0;
    if (step->has_place) snprintf(text, sizeof text, "at %.0f, %.0f", x, y);
    if (ui_list_row(step->what, step->is_undone ? "undone" : text, false, step->is_undone) && step->has_place) {
        double span = fmax(step->x1 - step->x0, step->y1 - step->y0);
        workbench_queue_look_at(self->bench, x, y, clamp(1.5 * span, 30, 20000));
    }
    bool is_admin = workbench_has_role(self->bench, "admin");
    show_help(step, is_admin);
    if (is_admin && ui_begin_item_menu()) {
        ui_text(avatars_color(step->user), "%s", step->user);
        if (ui_menu_item("Roll back this and all their later steps"))
            workbench_queue(self->bench, "rollback %s %" PRIu64, step->key, step->first_edit - 1);
        ui_end();
    }
    ui_end();
}

void history_panel_show(history_panel *self, workbench *bench) {
    ui_box area = bench->world_area, place = {area.x + area.width - 388, area.y + area.height - 228, 380, 220};
    if (!ui_begin_window("History", place, &bench->kept.shows_history)) return;
    const terrane_result *result = workbench_keep_asking(bench, &self->request, &self->asked_s, REFRESH_S, ask);
    if (result) self->count = MIN(result->step_count, (size_t)HISTORY_PANEL_STEPS);
    if (result && self->count) memcpy(self->steps, result->steps, self->count * sizeof *self->steps);
    self->bench = bench;
    if (!self->count) ui_text(UI_GREY, "No edits yet.");
    ui_begin_region("steps", 0);
    ui_rows(self->count, show_step, self);
    ui_end();
    ui_end();
}

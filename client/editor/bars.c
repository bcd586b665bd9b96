#include "editor/bars.h"

#define PATIENCE_S 0.4
enum { PROGRESS_WIDTH = 360, GROUP_GAP = 14 };

static bool button(const char *label, bool is_lit, const char *help) {
    bool clicked = ui_button(label, 0, is_lit);
    ui_item_help(help);
    ui_same_line(0);
    return clicked;
}

bar_action bars_show_buttons(workbench *bench) {
    if (!ui_begin_panel("Buttons", (ui_box){0, 0, bench->view.size.x, BAR_HEIGHT}, (ui_point){0, 0}))
        return BAR_NOTHING;
    settings *kept = &bench->kept;
    bar_action action = BAR_NOTHING;
    if (button("Undo", false, "Takes back your last step. Ctrl+Z")) workbench_queue(bench, "undo");
    if (button("Redo", false, "Ctrl+Y")) workbench_queue(bench, "redo");
    ui_indent(GROUP_GAP);
    kept->shows_map ^= button("Map", kept->shows_map, "An overview; click it to travel. M");
    kept->shows_history ^= button("History", kept->shows_history, "Who did what, where and when.");
    kept->shows_people ^= button("People", kept->shows_people, "Who is here.");
    kept->shows_graphs ^= button("Streaming", kept->shows_graphs, "Graphs of traffic and memory.");
    ui_indent(GROUP_GAP);
    if (button("Console", false, "The commands of terrane-ctl. Key: `")) action = BAR_CONSOLE;
    if (button("Help", false, "The keys. H")) action = BAR_HELP;
    if (button("Close", false, "Leaves the editor. F1")) action = BAR_CLOSE;
    const terrane_info *info = terrane_get_info(bench->client);
    bool may_edit = !workbench_has_role(bench, "viewer");
    ui_indent(GROUP_GAP);
    ui_text(may_edit ? UI_GREY : UI_YELLOW, "%s, %s%s", info->user, info->role,
            may_edit ? "" : ": you may look, but not edit");
    ui_end();
    return action;
}

void bars_show_status(const workbench *bench, const char *status_line, const vector *cursor) {
    ui_point size = bench->view.size;
    if (!ui_begin_panel("Status", (ui_box){0, size.y - STATUS_HEIGHT, size.x, STATUS_HEIGHT}, (ui_point){0, 0})) return;
    ui_text(*terrane_get_info(bench->client)->outage ? UI_RED : UI_GREY, "%s", status_line);
    ui_same_line(0);
    if (cursor) ui_text(UI_WHITE, "     cursor %.1f, %.1f, %.2f", cursor->x, cursor->y, cursor->z);
    ui_end();
}

void bars_show_progress(const workbench *bench) {
    if (!bench->running || bench->now_s < bench->running_since_s + PATIENCE_S) return;
    ui_box area = bench->world_area;
    ui_box place = {area.x + area.width / 2, area.y + 0.7f * area.height, fminf(PROGRESS_WIDTH, area.width), 0};
    if (!ui_begin_panel("Progress", place, (ui_point){0.5f, 0})) return;
    ui_paragraph(UI_GREY, bench->running);
    double done = bench->host->progress;
    ui_progress(done, done > 0 ? NULL : "waiting");
    if (ui_button("Cancel", 0, false)) console_cancel(bench->host);
    ui_end();
}

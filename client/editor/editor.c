#include "editor/editor.h"

#include "base/file.h"
#include "base/log.h"
#include "base/path.h"
#include "editor/add_menu.h"
#include "editor/area_outlines.h"
#include "editor/avatars.h"
#include "editor/bars.h"
#include "editor/connect_box.h"
#include "editor/console_panel.h"
#include "editor/graphs.h"
#include "editor/handles.h"
#include "editor/help_card.h"
#include "editor/history_panel.h"
#include "editor/inspector.h"
#include "editor/layer_tree.h"
#include "editor/line_tool.h"
#include "editor/markers.h"
#include "editor/minimap.h"
#include "editor/people_panel.h"
#include "editor/tool_panel.h"

#include <string.h>

#define LONGEST_PRESS_WAIT_S 3.0
#define TREE_SHARE 0.42f
enum { TOOLS_WIDTH = 204, SIDE_WIDTH = 300 };

/* ImGui takes a frame each to see a key, to see it released, and to move the focus. */
enum { FRAMES_TO_SETTLE = 3 };

struct editor {
    workbench bench;
    ui_desc window;
    ui_point size;
    const char *status_line; /* NULL until the first layout */
    double frame_s;
    bool has_ui, is_laid_out, was_drawn;

    bool is_open, shows_help, is_connecting;
    bool mouse_is_on_panel, button_is_on_panel[2], hides_next_text, has_moved;
    ARRAY_OF(ui_event) events;

    sculpt_tool brush;
    handles gizmo;
    point_handles points;
    line_tool laying;
    markers pins;
    palette materials;
    layer_tree tree;
    minimap map;
    history_panel history;
    graphs traffic;
    avatars others;
    people_panel people;
    area_outlines areas;
    console_panel prompt;
    connect_box box;
};

editor *editor_create(console *host, const ui_desc *window) {
    editor *self = memory_alloc(1, sizeof *self);
    self->bench.host = host;
    self->window = *window;
    settings_load(&self->bench.kept);
    return self;
}

static void save_settings(const editor *self) {
    fault why;
    if (settings_save(&self->bench.kept, &why) != STATUS_OK) log_line(LOG_WARNING, "%s", why.text);
}

static void free_tools(editor *self) {
    people_panel_free(&self->people);
    minimap_free(&self->map);
    layer_tree_free(&self->tree);
    palette_free(&self->materials);
    point_handles_free(&self->points);
    markers_free(&self->pins);
    sculpt_tool_free(&self->brush);
    workbench_free(&self->bench);
}

void editor_destroy(editor *self) {
    if (!self) return;
    if (self->has_ui) {
        save_settings(self);
        ui_close();
    }
    for (size_t i = 0; i < self->events.count; i++) free(self->events.items[i].path);
    free(self->events.items);
    free(self->window.layout_path);
    connect_box_free(&self->box);
    free_tools(self);
    free(self);
}

void editor_connect(editor *self, const terrane_connect_desc *desc) {
    self->is_connecting = true;
    connect_box_begin(&self->box, &self->bench.kept, desc);
}

bool editor_is_connected(editor *self) {
    if (self->is_connecting) self->bench.host->client = connect_box_advance(&self->box, &self->bench.kept);
    self->is_connecting = !self->bench.host->client;
    return !self->is_connecting;
}

void editor_leave(editor *self, const char *reason) {
    connect_box_resume(&self->box, reason);
    free_tools(self);
    *self = (editor){.bench = {.host = self->bench.host, .kept = self->bench.kept, .mouse = self->bench.mouse},
                     .window = self->window,
                     .size = self->size,
                     .frame_s = self->frame_s,
                     .has_ui = self->has_ui,
                     .is_connecting = true,
                     .events = self->events,
                     .box = self->box};
}

void editor_greet(editor *self) {
    self->shows_help = !self->bench.kept.help_seen;
}

bool editor_is_open(const editor *self) {
    return self->is_open;
}

static bool holds_handle(const editor *self) {
    return self->gizmo.held || self->points.held;
}

static bool has_gesture(const editor *self) {
    return self->brush.is_stroking || holds_handle(self);
}

static bool is_on_show(const editor *self) {
    if (self->is_connecting || self->is_open || self->shows_help || self->prompt.is_open) return true;
    size_t people;
    terrane_get_people(self->bench.client, &people);
    return people || self->bench.running || self->bench.log.shown_until_s > self->bench.now_s;
}

static bool points_at_world(const editor *self) {
    return self->is_open && (has_gesture(self) || !self->mouse_is_on_panel);
}

static bool holds_brush(const editor *self) {
    return points_at_world(self) && (self->brush.is_stroking || tool_is_brush(self->bench.kept.chosen));
}

static void toggle_console(editor *self) {
    if (self->prompt.is_open)
        self->prompt.is_open = false;
    else
        console_panel_open(&self->prompt, false);
}

static void end_gesture(editor *self, double time_s) {
    sculpt_tool_release(&self->brush, &self->bench, time_s);
    if (self->gizmo.held) handles_release(&self->gizmo, &self->bench);
    if (!self->points.held) return;
    point_handles_release(&self->points, &self->bench);
    line_tool_release_handle(&self->laying, &self->points, &self->bench);
}

static void toggle_editor(editor *self) {
    end_gesture(self, self->bench.now_s);
    self->is_open = !self->is_open;
    if (self->is_open)
        tool_panel_load_shape(&self->bench, &self->brush);
    else
        save_settings(self);
}

static void show_panels(editor *self) {
    workbench *bench = &self->bench;
    ui_box middle = bench->world_area;
    float right = middle.x + middle.width, split = floorf(TREE_SHARE * middle.height);
    area_outlines_draw(&self->areas, bench);
    markers_draw(&self->pins, bench);
    if (bench->kept.chosen == TOOL_SELECT) handles_draw(&self->gizmo, bench);
    if (!tool_is_brush(bench->kept.chosen)) point_handles_draw(&self->points, bench);
    if (tool_lays_points(bench->kept.chosen) && points_at_world(self) && !self->points.held && !self->points.is_lit)
        line_tool_draw(&self->laying, &self->points, bench);
    if (holds_brush(self)) sculpt_tool_draw(&self->brush, bench);
    bar_action action = bars_show_buttons(bench);
    bool has_cursor = points_at_world(self) && self->brush.is_on_ground;
    bars_show_status(bench, self->status_line ? self->status_line : "", has_cursor ? &self->brush.cursor : NULL);
    tool_panel_show(bench, &self->brush, &self->points, &self->materials,
                    (ui_box){0, middle.y, middle.x, middle.height});
    layer_tree_show(&self->tree, bench, (ui_box){right, middle.y, self->size.x - right, split});
    inspector_show(bench, (ui_box){right, middle.y + split, self->size.x - right, middle.height - split});
    minimap_show(&self->map, bench);
    history_panel_show(&self->history, bench);
    people_panel_show(&self->people, bench);
    graphs_show(&self->traffic, bench);
    self->shows_help |= action == BAR_HELP;
    if (action == BAR_CONSOLE) toggle_console(self);
    if (action == BAR_CLOSE) toggle_editor(self);
}

static void show_session(editor *self) {
    workbench *bench = &self->bench;
    ui_point size = self->size;
    bench->world_area = (ui_box){0, 0, size.x, size.y};
    if (self->is_open) {
        bench->world_area = (ui_box){TOOLS_WIDTH, BAR_HEIGHT, fmaxf(size.x - TOOLS_WIDTH - SIDE_WIDTH, 1),
                                     fmaxf(size.y - BAR_HEIGHT - STATUS_HEIGHT, 4)};
    }
    avatars_draw(bench);
    if (self->is_open) show_panels(self);
    if (!self->prompt.is_open || self->prompt.is_chat)
        message_log_draw_notices(&bench->log, bench->world_area, bench->now_s);
    console_panel_show(&self->prompt, bench);
    bars_show_progress(bench);
    if (self->shows_help) help_card_show(size);
}

static void open_ui(editor *self) {
    if (self->has_ui) return;
    self->has_ui = true;
    path_in_user_folder(PATH_CONFIG, "editor-windows.ini", &self->window.layout_path, &(fault){{0}});
    self->window.font_path = file_exists(EDITOR_FONT) ? EDITOR_FONT : NULL;
    ui_open(&self->window);
}

/* Lays everything out once, which is also when widgets act. It draws nothing, so a slow frame may hold many. */
static void run_frame(editor *self, double time_s) {
    open_ui(self);
    ui_feed(&(ui_event){UI_MOVE, .x = self->bench.mouse.x, .y = self->bench.mouse.y});
    ui_begin_frame(self->size, self->window.scale, fmin(time_s - self->frame_s, 1));
    self->frame_s = fmax(self->frame_s, time_s);
    self->mouse_is_on_panel = ui_get_input().wants_mouse;
    self->has_moved = false;
    if (self->is_connecting)
        connect_box_show(&self->box, self->size);
    else
        show_session(self);
    if (!ui_get_input().has_active_item && !holds_handle(self)) live_field_release(&self->bench.live);
    ui_end_frame();
}

static bool is_typing(const editor *self) {
    return self->has_ui && is_on_show(self) && ui_get_input().wants_text;
}

static void take_editing_key(editor *self, int code) {
    workbench *bench = &self->bench;
    for (tool each = 0; each < TOOL_COUNT; each++) {
        if (code && sculpt_tool_spec(each)->key == code && !bench->ctrl) bench->kept.chosen = each;
    }
    if (code == '[' || code == ']') tool_panel_change_radius(bench, code == '[' ? -1 : 1);
    if (code == 'z' && bench->ctrl) workbench_queue(bench, bench->shift ? "redo" : "undo");
    if (code == 'y' && bench->ctrl) workbench_queue(bench, "redo");
    if (code == 'd' && bench->ctrl) layer_tree_duplicate(bench);
    if (code == 'g') handles_look_at(bench, bench->selected);
    if (code == 'm') bench->kept.shows_map ^= true;
    if (code == UI_KEY_DELETE && !point_handles_delete(&self->points, bench)) layer_tree_delete(bench);
    if (code == UI_KEY_ESCAPE) workbench_select(bench, 0), self->laying = (line_tool){0};
}

/* False if the key is for a widget. */
static bool take_key(editor *self, int code) {
    self->hides_next_text = code == UI_KEY_CONSOLE;
    if (code == UI_KEY_EDITOR)
        toggle_editor(self);
    else if (code == UI_KEY_CONSOLE || (code == UI_KEY_ESCAPE && self->prompt.is_open))
        toggle_console(self);
    else if (is_typing(self))
        return false;
    else if (code == UI_KEY_ENTER)
        console_panel_open(&self->prompt, !self->prompt.is_open || self->prompt.is_chat);
    else if (code == 'h')
        self->shows_help = true;
    else if (self->is_open)
        take_editing_key(self, code);
    return true;
}

static void take_button(editor *self, const ui_event *event) {
    if (event->is_down) self->button_is_on_panel[event->code] = is_on_show(self) && self->mouse_is_on_panel;
    if (event->code != 0) return;
    end_gesture(self, event->time_s);
    if (!event->is_down || !points_at_world(self)) return;
    tool chosen = self->bench.kept.chosen;
    if (tool_is_brush(chosen))
        sculpt_tool_press(&self->brush, &self->bench, event->time_s);
    else if (point_handles_press(&self->points, &self->bench))
        line_tool_press_handle(&self->laying, &self->points, &self->bench);
    else if (chosen == TOOL_SELECT)
        handles_press(&self->gizmo, &self->bench, markers_pick(&self->pins, &self->bench));
    else
        line_tool_press(&self->laying, &self->points, &self->bench);
}

static void take_move(editor *self, const ui_event *event) {
    self->bench.mouse = (ui_point){event->x, event->y};
    self->has_moved = true;
    if (self->brush.is_stroking) sculpt_tool_follow(&self->brush, &self->bench, event->time_s);
    if (self->gizmo.held) handles_follow(&self->gizmo, &self->bench);
    if (self->points.held) point_handles_follow(&self->points, &self->bench);
}

/* False if widgets must not see it. */
static bool take_action(editor *self, const ui_event *event) {
    workbench *bench = &self->bench;
    if (event->kind == UI_MODIFIER) *(event->code == UI_KEY_CTRL ? &bench->ctrl : &bench->shift) = event->is_down;
    if (self->is_connecting) return true;
    if (self->shows_help && (event->kind == UI_KEY || (event->kind == UI_BUTTON && event->is_down))) {
        self->shows_help = false;
        bench->kept.help_seen = true;
        save_settings(self);
        if (event->code != UI_KEY_EDITOR && event->code != UI_KEY_CONSOLE) return false;
    }
    if (event->kind == UI_KEY) return !take_key(self, event->code);
    if (event->kind == UI_TEXT) return !self->hides_next_text;
    if (event->kind == UI_BUTTON) take_button(self, event);
    if (event->kind == UI_WHEEL && points_at_world(self)) {
        if (bench->ctrl) tool_panel_change_radius(bench, event->y);
        if (bench->shift) tool_panel_change_strength(&bench->kept, event->y);
    }
    if (event->kind == UI_DROP) {
        if (!self->is_open) toggle_editor(self);
        add_menu_add_file(bench, event->path, bench->mouse);
    }
    return true;
}

static void take_event(editor *self, const ui_event *event) {
    if (event->kind == UI_MOVE) {
        take_move(self, event);
        return;
    }
    if (self->has_moved && is_on_show(self)) run_frame(self, event->time_s);
    bool was_on_show = is_on_show(self), is_for_widgets = take_action(self, event);
    if (!was_on_show && !is_on_show(self)) return;
    open_ui(self);
    ui_feed(&(ui_event){UI_MODIFIER, .code = UI_KEY_CTRL, .is_down = self->bench.ctrl});
    ui_feed(&(ui_event){UI_MODIFIER, .code = UI_KEY_SHIFT, .is_down = self->bench.shift});
    if (is_for_widgets) ui_feed(event);
    for (int i = event->kind == UI_TEXT ? 1 : FRAMES_TO_SETTLE; i > 0; i--) run_frame(self, event->time_s);
}

static bool command_is_due(const editor *self) {
    const workbench *bench = &self->bench;
    return bench->queued.count && !bench->running && !has_gesture(self) && !bench->live.object;
}

/* A command comes before whatever was done after it. A drag that began while it ran would take its edits into the
 * drag's stroke, so a press also waits for it to end, though not for an upload or an outage. */
static bool must_wait(const editor *self, const ui_event *event) {
    const workbench *bench = &self->bench;
    if (!bench->running) return bench->takes_commands && command_is_due(self);
    bool is_press = event->kind == UI_BUTTON && event->code == 0 && event->is_down;
    return is_press && bench->now_s < bench->running_since_s + LONGEST_PRESS_WAIT_S;
}

editor_claims editor_take_input(editor *self, const editor_input *input) {
    workbench *bench = &self->bench;
    if (input->size.x > 0 && input->size.y > 0) self->size = input->size; /* events also come while minimised */
    self->window.scale = input->scale;
    bench->now_s = input->now_s;
    for (size_t i = 0; i < input->event_count; i++) ARRAY_PUSH(&self->events, input->events[i]);
    if (!self->is_connecting) {
        workbench_update(bench, self->size);
        avatars_listen(&self->others, bench);
        sculpt_tool_take_answers(&self->brush, bench);
    }

    editor_claims claims = {.keys = is_typing(self) || (self->is_open && bench->ctrl)};
    size_t taken = 0;
    for (; taken < self->events.count && !must_wait(self, &self->events.items[taken]); taken++) {
        take_event(self, &self->events.items[taken]);
        free(self->events.items[taken].path);
        claims.keys |= is_typing(self) || (self->is_open && bench->ctrl);
        claims.wheel |= self->is_open && (bench->ctrl || bench->shift);
    }
    self->events.count -= taken;
    if (taken) memmove(self->events.items, self->events.items + taken, self->events.count * sizeof(ui_event));
    claims.keys |= self->events.count > 0;
    claims.left_drag = self->is_open || self->button_is_on_panel[0];
    claims.right_drag = self->button_is_on_panel[1];
    claims.wheel |= is_on_show(self) && self->mouse_is_on_panel;
    return claims;
}

static void follow_eye(editor *self) {
    workbench *bench = &self->bench;
    terrane_presence presence = {bench->host->viewpoint, 0, 0, 0};
    if (is_on_show(self)) viewport_aim(&bench->view, &bench->host->viewpoint, self->size);
    if (points_at_world(self) && !self->events.count) sculpt_tool_follow(&self->brush, bench, bench->now_s);
    if (holds_brush(self) && self->brush.is_on_ground) {
        presence.brush_x = self->brush.cursor.x;
        presence.brush_y = self->brush.cursor.y;
        presence.brush_radius = bench->kept.radius;
    }
    terrane_set_presence(bench->client, &presence);
    terrane_error error;
    if (!live_field_advance(&bench->live, bench->client, &error)) workbench_warn(bench, error.text);
}

bool editor_lay_out(editor *self, const char *status_line) {
    self->status_line = status_line;
    if (!self->is_connecting) follow_eye(self);
    self->is_laid_out = is_on_show(self) && self->size.x > 0;
    if (!self->is_laid_out) return self->was_drawn;
    run_frame(self, self->bench.now_s);
    return !self->was_drawn || ui_looks_different();
}

void editor_draw(editor *self) {
    self->was_drawn = self->is_laid_out;
    if (self->is_laid_out) ui_draw();
}

bool editor_start_command(editor *self) {
    workbench *bench = &self->bench;
    bench->takes_commands = true;
    if (bench->running) workbench_end_command(bench);
    if (command_is_due(self) && !bench->host->finished) workbench_start_command(bench);
    return bench->running;
}

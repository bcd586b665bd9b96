#include "editor/console_panel.h"

#include "commands/completion.h"

#define HEIGHT_SHARE 0.45f
enum { FOCUS_FRAMES = 2, INPUT_HEIGHT = 26 };

void console_panel_open(console_panel *self, bool as_chat) {
    *self = (console_panel){.is_open = true, .is_chat = as_chat, .frames_to_focus = FOCUS_FRAMES};
}

static void complete(workbench *bench, char *text, size_t size) {
    SCOPED(buffer) line = {0}, choices = {0};
    completion_extend(bench->client, text, &line, &choices);
    if (choices.size) message_log_add(&bench->log, UI_GREY, buffer_text(&choices));
    if (line.size < size) snprintf(text, size, "%s", buffer_text(&line));
}

static void take_key(void *context, int code, char *text, size_t size) {
    console_panel *self = context;
    const settings *kept = &self->bench->kept;
    if (code == UI_KEY_TAB) {
        complete(self->bench, text, size);
    } else if (code == UI_KEY_UP ? self->recalled < kept->command_count : self->recalled > 0) {
        self->recalled = code == UI_KEY_UP ? self->recalled + 1 : self->recalled - 1;
        snprintf(text, size, "%s", self->recalled ? kept->commands[kept->command_count - self->recalled] : "");
    }
}

static void submit(console_panel *self, workbench *bench) {
    if (*self->line && self->is_chat) {
        workbench_queue_with_text(bench, "say ", self->line);
    } else if (*self->line) {
        workbench_queue(bench, "%s", self->line);
        settings_remember_command(&bench->kept, self->line);
    }
    if (self->is_chat)
        self->is_open = false;
    else
        console_panel_open(self, false);
}

void console_panel_show(console_panel *self, workbench *bench) {
    if (!self->is_open) return;
    ui_box area = bench->world_area;
    ui_box place = {area.x + area.width / 2, area.y, area.width, fmaxf(HEIGHT_SHARE * area.height, 100)};
    if (self->is_chat) place.height = 0;
    if (self->frames_to_focus == FOCUS_FRAMES) ui_raise_next_panel();
    if (!ui_begin_panel(self->is_chat ? "Chat" : "Console", place, (ui_point){0.5f, 0})) return;
    self->bench = bench;
    if (!self->is_chat) {
        ui_begin_region("lines", -INPUT_HEIGHT);
        message_log_show(&bench->log);
        ui_follow_end(self->frames_to_focus > 0);
        ui_end();
    }
    ui_typing typing = {self->is_chat ? NULL : take_key, self, self->frames_to_focus > 0};
    self->frames_to_focus -= self->frames_to_focus > 0;
    ui_next_width(-1);
    const char *hint = self->is_chat ? "Say something to everyone" : "Type help. Tab completes, Up recalls.";
    if (ui_text_field("##line", hint, self->line, sizeof self->line, &typing)) submit(self, bench);
    ui_end();
}

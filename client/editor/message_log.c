#include "editor/message_log.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

#define NOTICE_S 10.0
enum { MAX_NOTICES = 6, MARGIN = 12 };

static size_t oldest(const message_log *self) {
    return self->total - MIN(self->total, (size_t)MESSAGE_LOG_LINES);
}

void message_log_free(message_log *self) {
    for (size_t i = 0; i < MESSAGE_LOG_LINES; i++) free(self->lines[i].text);
}

void message_log_add(message_log *self, uint32_t color, const char *text) {
    log_entry *line = &self->lines[self->total++ % MESSAGE_LOG_LINES];
    free(line->text);
    *line = (log_entry){memory_copy_text(text), color, 0};
    text_make_printable(line->text);
}

void message_log_announce(message_log *self, uint32_t color, const char *text, double now_s) {
    const log_entry *last = &self->lines[(self->total - 1) % MESSAGE_LOG_LINES];
    bool repeats = color == UI_RED && last->shown_until_s > now_s && strcmp(last->text, text) == 0;
    if (!repeats) message_log_add(self, color, text);
    self->lines[(self->total - 1) % MESSAGE_LOG_LINES].shown_until_s = self->shown_until_s = now_s + NOTICE_S;
}

void message_log_withdraw(message_log *self, uint32_t color) {
    for (log_entry *line = self->lines; line < self->lines + MESSAGE_LOG_LINES; line++) {
        if (line->color == color) line->shown_until_s = 0;
    }
}

void message_log_show(const message_log *self) {
    for (size_t i = oldest(self); i < self->total; i++)
        ui_paragraph(self->lines[i % MESSAGE_LOG_LINES].color, self->lines[i % MESSAGE_LOG_LINES].text);
}

void message_log_draw_notices(const message_log *self, ui_box area, double now_s) {
    float y = area.y + area.height - MARGIN / 2.0f, width = area.width - 2 * MARGIN;
    ui_draw_in_front(true);
    for (size_t i = self->total, shown = 0; i-- > oldest(self) && shown < MAX_NOTICES;) {
        const log_entry *line = &self->lines[i % MESSAGE_LOG_LINES];
        if (line->shown_until_s <= now_s) continue;
        y -= ui_text_size(line->text, width).y + UI_TAG_MARGIN + 2;
        ui_draw_tag((ui_point){area.x + MARGIN, y}, line->color, line->text, width);
        shown++;
    }
    ui_draw_in_front(false);
}

#include "editor/transcript.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

#define NOTICE_S 10.0
enum { MAX_NOTICES = 6, MARGIN = 12 };

static size_t oldest(const transcript *self) {
    return self->total - MIN(self->total, (size_t)TRANSCRIPT_LINES);
}

void transcript_free(transcript *self) {
    for (size_t i = 0; i < TRANSCRIPT_LINES; i++) free(self->lines[i].text);
}

void transcript_add(transcript *self, uint32_t color, const char *text) {
    transcript_line *line = &self->lines[self->total++ % TRANSCRIPT_LINES];
    free(line->text);
    *line = (transcript_line){memory_copy_text(text), color, 0};
    text_make_printable(line->text);
}

void transcript_announce(transcript *self, uint32_t color, const char *text, double now_s) {
    const transcript_line *last = &self->lines[(self->total - 1) % TRANSCRIPT_LINES];
    bool repeats = color == UI_RED && last->shown_until_s > now_s && strcmp(last->text, text) == 0;
    if (!repeats) transcript_add(self, color, text);
    self->lines[(self->total - 1) % TRANSCRIPT_LINES].shown_until_s = self->shown_until_s = now_s + NOTICE_S;
}

void transcript_show(const transcript *self) {
    for (size_t i = oldest(self); i < self->total; i++)
        ui_paragraph(self->lines[i % TRANSCRIPT_LINES].color, self->lines[i % TRANSCRIPT_LINES].text);
}

void transcript_draw_notices(const transcript *self, ui_box area, double now_s) {
    float y = area.y + area.height - MARGIN / 2.0f, width = area.width - 2 * MARGIN;
    ui_draw_in_front(true);
    for (size_t i = self->total, shown = 0; i-- > oldest(self) && shown < MAX_NOTICES;) {
        const transcript_line *line = &self->lines[i % TRANSCRIPT_LINES];
        if (line->shown_until_s <= now_s) continue;
        y -= ui_text_size(line->text, width).y + UI_TAG_MARGIN + 2;
        ui_draw_tag((ui_point){area.x + MARGIN, y}, line->color, line->text, width);
        shown++;
    }
    ui_draw_in_front(false);
}

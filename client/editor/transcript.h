/* The lines that the console shows: commands, answers, refusals and chat. Some also show over the world for a while. */
#pragma once

#include "editor/ui.h"

enum { TRANSCRIPT_LINES = 512 };

typedef struct transcript_line {
    char *text;
    uint32_t color;
    double shown_until_s;
} transcript_line;

/* Starts as {0}. When it is full, the oldest line goes. */
typedef struct transcript {
    transcript_line lines[TRANSCRIPT_LINES];
    size_t total;
    double shown_until_s;
} transcript;

void transcript_free(transcript *self);
void transcript_add(transcript *self, uint32_t color, const char *text);

/* Also shows the line over the world. The same line again, as from each dab of a refused stroke, only stays longer. */
void transcript_announce(transcript *self, uint32_t color, const char *text, double now_s);

/* As the content of a region. */
void transcript_show(const transcript *self);

/* The announcements, from the bottom of `area` up. */
void transcript_draw_notices(const transcript *self, ui_box area, double now_s);

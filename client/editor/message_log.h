/* The lines that the console shows: commands, answers, refusals and chat. Some also show over the world for a while. */
#pragma once

#include "editor/ui.h"

enum { MESSAGE_LOG_LINES = 512 };

typedef struct log_entry {
    char *text;
    uint32_t color;
    double shown_until_s;
} log_entry;

/* Starts as {0}. When it is full, the oldest line goes. */
typedef struct message_log {
    log_entry lines[MESSAGE_LOG_LINES];
    size_t total;
    double shown_until_s;
} message_log;

void message_log_free(message_log *self);
void message_log_add(message_log *self, uint32_t color, const char *text);

/* Also shows the line over the world. The same line again, as from each dab of a refused stroke, only stays longer. */
void message_log_announce(message_log *self, uint32_t color, const char *text, double now_s);

/* Takes the lines of a colour off the world. They stay in the log. */
void message_log_withdraw(message_log *self, uint32_t color);

/* As the content of a region. */
void message_log_show(const message_log *self);

/* The announcements, from the bottom of `area` up. */
void message_log_draw_notices(const message_log *self, ui_box area, double now_s);

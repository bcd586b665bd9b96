#include "base/progress.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

#define BAR_INTERVAL_S 0.2
#define LINE_INTERVAL_S 2.0
enum { BAR_WIDTH = 30 };

static double next_time(void) {
    return clock_seconds() + (isatty(STDERR_FILENO) ? BAR_INTERVAL_S : LINE_INTERVAL_S);
}

progress progress_begin(const char *verb, const char *subject) {
    return (progress){verb, subject, next_time(), false};
}

void progress_update(progress *self, double fraction) {
    if (clock_seconds() < self->next_s) return;
    self->next_s = next_time();
    if (!isatty(STDERR_FILENO)) {
        log_line(LOG_INFO, "%s %s: %.0f %%", self->verb, self->subject, 100 * fraction);
        return;
    }
    char bar[BAR_WIDTH + 1] = "", label[40];
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < fraction * BAR_WIDTH ? '#' : '.';
    snprintf(label, sizeof label, "%s %s", self->verb, self->subject);
    text_make_printable(label);
    fprintf(stderr, "\r%s [%s] %3.0f %%", label, bar, 100 * fraction);
    self->bar_is_shown = true;
}

void progress_end(progress *self) {
    if (self->bar_is_shown) fputs("\r\033[K", stderr);
    self->bar_is_shown = false;
}

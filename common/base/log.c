#include "base/log.h"

#include "base/text.h"

#include <time.h>

const char *const log_level_words[] = {"debug", "info", "warning", "error", NULL};

static log_level lowest_level = LOG_INFO;

void log_set_level(log_level lowest) {
    lowest_level = lowest;
}

void log_line(log_level level, const char *format, ...) {
    if (level < lowest_level) return;
    char line[1024], when[32];
    TEXT_FROM_FORMAT(line, format);

    time_t now = time(NULL);
    struct tm parts;
    strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    fprintf(stderr, "%s %s: %s\n", when, log_level_words[level], line);
}

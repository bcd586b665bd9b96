/* Lines for the operator, on standard error. Any thread. libterrane never logs. */
#pragma once

#include "base/status.h"

typedef enum log_level { LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERROR } log_level;

extern const char *const log_level_words[]; /* NULL-terminated */

/* Leaves out lines below `lowest`, which is LOG_INFO at first. Call it before there are other threads. */
void log_set_level(log_level lowest);

/* Control characters are replaced, so arguments may come from a peer. */
void log_line(log_level level, const char *format, ...) PRINTF_LIKE(2);

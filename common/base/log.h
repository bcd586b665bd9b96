/* Lines for the operator, on standard error. Any thread. libterrane never logs. */
#pragma once

#include "base/status.h"

typedef enum log_level { LOG_INFO, LOG_WARNING, LOG_ERROR } log_level;

/* Control characters are replaced, so arguments may come from a peer. */
void log_line(log_level level, const char *format, ...) PRINTF_LIKE(2);

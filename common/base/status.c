#include "base/status.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#define STATUS_SENTENCE(name, text) text,

const char *status_text(status code) {
    static const char *const texts[] = {STATUS_LIST(STATUS_SENTENCE)};
    return code < STATUS_COUNT ? texts[code] : "unknown error";
}

/* Faults quote files and peers, and end up on terminals and on the wire, so they are always printable. */
static void write_printable(fault *why, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
static void write_printable(fault *why, const char *format, va_list arguments) {
    fault fresh;
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    text_make_printable(fresh.text);
    *why = fresh;
}

void fault_write(fault *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_printable(why, format, arguments);
    va_end(arguments);
}

void fault_prefix(fault *why, const char *format, ...) {
    fault prefix;
    va_list arguments;
    va_start(arguments, format);
    write_printable(&prefix, format, arguments);
    va_end(arguments);
    fault_write(why, "%s%s", prefix.text, why->text);
}

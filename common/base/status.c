#include "base/status.h"

#include "base/text.h"

#define STATUS_SENTENCE(name, text) text,

const char *status_text(status code) {
    static const char *const texts[] = {STATUS_LIST(STATUS_SENTENCE)};
    return code < STATUS_COUNT ? texts[code] : "unknown error";
}

/* Faults quote files and peers, and end up on terminals and on the wire, so they are always printable. */
void fault_write(fault *why, const char *format, ...) {
    fault fresh;
    TEXT_FROM_FORMAT(fresh.text, format);
    *why = fresh;
}

void fault_prefix(fault *why, const char *format, ...) {
    fault prefix;
    TEXT_FROM_FORMAT(prefix.text, format);
    fault_write(why, "%s%s", prefix.text, why->text);
}

/* How failure is reported: a code for programs, and where people are involved, a sentence. */
#pragma once

#include <stdbool.h>

/* The numbers travel on the wire: append only. */
#define STATUS_LIST(X)                                                                                                 \
    X(OK, "no error")                                                                                                  \
    X(MALFORMED, "malformed data")                                                                                     \
    X(INVALID, "invalid value")                                                                                        \
    X(NOT_FOUND, "not found")                                                                                          \
    X(LIMIT, "past a limit")                                                                                           \
    X(DENIED, "not allowed")                                                                                           \
    X(IO, "input or output failed")                                                                                    \
    X(DAMAGED, "stored data is damaged")                                                                               \
    X(NETWORK, "network failure")                                                                                      \
    X(UNSUPPORTED, "not supported")                                                                                    \
    X(STOPPED, "stopped")             /* by the user, or by a signal */                                                \
    X(CANCELLED, "given up")          /* by whoever asked for it */                                                    \
    X(ENOUGH, "enough has been seen") /* a visitor ends a walk, which then succeeds */

#define STATUS_ENUMERATOR(name, text) STATUS_##name,
typedef enum status { STATUS_LIST(STATUS_ENUMERATOR) STATUS_COUNT } status;

/* Says where, what and how to mend it. Written only on failure. */
typedef struct fault {
    char text[768];
} fault;

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

const char *status_text(status code);

void fault_write(fault *why, const char *format, ...) PRINTF_LIKE(2);

/* Puts words in front of what `why` already says. */
void fault_prefix(fault *why, const char *format, ...) PRINTF_LIKE(2);

/* Fills `why` and has the value `code`. */
#define FAIL(why, code, ...) (fault_write((why), __VA_ARGS__), (status)(code))

/* The type of a local variable that is given to TYPE_free on every way out of its block. Initialise it at once. */
#define SCOPED(type) __attribute__((cleanup(type##_free))) type

/* Returns from the calling function if `call` fails. Only where all that must be released is scoped. */
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        status tried = (call);                                                                                         \
        if (tried != STATUS_OK) return tried;                                                                          \
    } while (0)

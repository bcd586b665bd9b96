/* Command lines. One table gives both the parser and --help. */
#pragma once

#include "base/status.h"

#include <stddef.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

/* Points into argv. Free `items`. */
typedef struct word_list {
    const char **items;
    size_t count, capacity;
} word_list;

/* Exactly one of `flag`, `value` and `values` says where the option goes. */
typedef struct option {
    const char *name; /* with its dashes */
    const char *argument;
    const char *help;
    bool *flag;
    const char **value;
    word_list *values;
} option;

typedef struct options_desc {
    const char *program, *usage, *summary;
    const option *options;
    size_t option_count;
} options_desc;

/* Fills the options' targets, and `words` with the rest; a negative number is a word. Returns false when the program
 * should end with `*exit_code`: after --help, --version or a mistake, each of which it has printed. */
bool options_parse(const options_desc *desc, int argc, char **argv, word_list *words, int *exit_code);

/* Print one line on standard error, and return the exit status that goes with it. */
int options_reject(const char *program, const char *format, ...) PRINTF_LIKE(2);
int options_fail(const char *program, const fault *why);

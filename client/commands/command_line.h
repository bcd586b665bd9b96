/* Splits a line of a script into words. */
#pragma once

#include "base/buffer.h"
#include "base/options.h"

/* Rewrites `line` in place, and appends words that point into it. Single or double quotes keep spaces in a word, and a
 * backslash keeps the quote after it. A line that starts with '#' or "//" has no words. */
status command_line_split(char *line, word_list *words, fault *why);

/* Appends `text` so that it reads back as one word. */
void command_line_quote(buffer *out, const char *text);

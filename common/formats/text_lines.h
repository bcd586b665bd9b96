/* A text file of any length, line by line, however an editor or a spreadsheet saved it. Not for other rooms. */
#pragma once

#include "base/buffer.h"

typedef struct text_lines text_lines;

/* Reads no more than `max_bytes` of the file; a line that this cuts off is not given. `why` must outlive the reader. */
status text_lines_open(const char *path, uint64_t max_bytes, text_lines **out, fault *why);

/* Returns the first failure of reading, or else `result`. */
status text_lines_close(text_lines *self, status result);

/* The next line that is not blank, without its end; NULL after the last, or after a failure. It may be changed, and is
 * valid until the next call. UTF-16 with its mark becomes UTF-8, and typographic spaces and minus signs become
 * ASCII. */
char *text_lines_next(text_lines *self);

void text_lines_rewind(text_lines *self);

/* True while the lines given are just what the file holds, but for empty ones. */
bool text_lines_are_verbatim(const text_lines *self);

/* Puts the file and the last line's number before the message, which may quote the file. Returns STATUS_INVALID. */
status text_lines_refuse(const text_lines *self, const char *format, ...) PRINTF_LIKE(2);

/* Text and the numbers in it, the same in every locale. */
#pragma once

#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

/* Ignore the case of ASCII letters, as Torque's names do. */
bool text_same(const char *a, const char *b);
bool text_has_suffix(const char *text, const char *suffix);
bool text_contains(const char *text, const char *part);

/* Likewise ignores case. Not for hostile text. */
uint64_t text_hash(const char *text);

/* True if one or two slips of the finger turn `known` into `typed`. */
bool text_resembles(const char *typed, const char *known);

bool text_is_utf8(bytes text);
void text_append_utf8(buffer *out, uint32_t code_point);

/* Appends `text` as UTF-8, with U+FFFD for what is not valid. `encoding` is iconv's name, such as "UTF-16LE". False if
 * this system has no converter for it. */
bool text_append_converted(buffer *out, bytes text, const char *encoding);

/* Control characters include those that break a line or turn its direction. */
bool text_is_control(uint32_t code_point);

/* The length of the control character that `text` starts with, or 0. */
size_t text_scan_control(bytes text, uint32_t *code_point);

/* Replaces broken UTF-8 and control characters by '?'. */
void text_make_printable(char *text);

/* Appends at most as much as a fault holds, made printable. */
void text_append_printable(buffer *out, const char *format, ...) PRINTF_LIKE(2);

/* In a function whose last parameters are `format, ...`: fills a char array with as much of them as fits, made
 * printable. */
#define TEXT_FROM_FORMAT(array, format)                                                                                \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        vsnprintf(array, sizeof(array), format, arguments);                                                            \
        va_end(arguments);                                                                                             \
        text_make_printable(array);                                                                                    \
    } while (0)

/* Appends `text` in a form that is the same in any letter case, and however its accents are composed. Text that is not
 * UTF-8 is appended as it is. The form may change with Unicode's version, so it is never stored. */
void text_append_folded(buffer *out, const char *text);

/* The same, without spaces and invisible characters. */
void text_append_bare(buffer *out, const char *text);

/* Reads one finite number at `*cursor` and moves past it. */
bool text_scan_number(const char **cursor, double *out);

/* True if all of `text` is one finite number. */
bool text_to_number(const char *text, double *out);

/* Appends the numbers with spaces between, each in the fewest digits that read back exactly. */
void text_append_numbers(buffer *out, const double *numbers, size_t count);

void text_append_hex(buffer *out, bytes content);

/* True if `text` is exactly `size` bytes in hex. */
bool text_read_hex(const char *text, uint8_t *out, size_t size);

/* Appends "a, b or c" for a NULL-terminated list. */
void text_append_choices(buffer *out, const char *const *choices);

/* The place of `word` in a NULL-terminated list, or -1. */
int text_find_choice(const char *const *choices, const char *word);

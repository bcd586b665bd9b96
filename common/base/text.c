#include "base/text.h"

#include "base/memory.h"

#include <errno.h>
#include <iconv.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

static int fold(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
}

bool text_same(const char *a, const char *b) {
    while (*a && fold(*a) == fold(*b)) a++, b++;
    return *a == *b;
}

bool text_has_suffix(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && text_same(text + length - suffix_length, suffix);
}

bool text_contains(const char *text, const char *part) {
    for (size_t length = 0; part[length];) {
        if (!text[length]) return false;
        if (fold(text[length]) == fold(part[length]))
            length++;
        else
            text++, length = 0;
    }
    return true;
}

uint64_t text_hash(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++) hash = hash * 1099511628211u + (uint8_t)fold(*text);
    return hash;
}

/* A slip is a wrong, missing or extra letter, or two letters swapped. */
static bool within_slips(const char *a, const char *b, int slips) {
    while (*a && fold(*a) == fold(*b)) a++, b++;
    if (!*a || !*b) return strlen(a) + strlen(b) <= (size_t)slips;
    if (slips-- == 0) return false;
    bool swapped = fold(a[0]) == fold(b[1]) && fold(a[1]) == fold(b[0]);
    return within_slips(a + 1, b + 1, slips) || within_slips(a + 1, b, slips) || within_slips(a, b + 1, slips) ||
           (swapped && within_slips(a + 2, b + 2, slips));
}

bool text_resembles(const char *typed, const char *known) {
    return within_slips(typed, known, strlen(known) > 8 ? 2 : 1);
}

/* Returns the length of the sequence at the start of `text`, or 0 if it is not valid. */
static size_t decode_utf8(bytes text, uint32_t *code_point) {
    utf8proc_int32_t decoded;
    utf8proc_ssize_t length = utf8proc_iterate(text.data, (utf8proc_ssize_t)text.size, &decoded);
    *code_point = (uint32_t)decoded;
    return length > 0 ? (size_t)length : 0;
}

bool text_is_utf8(bytes text) {
    uint32_t code_point;
    for (size_t at = 0, length; at < text.size; at += length) {
        length = decode_utf8((bytes){text.data + at, text.size - at}, &code_point);
        if (!length) return false;
    }
    return true;
}

void text_append_utf8(buffer *out, uint32_t code_point) {
    utf8proc_uint8_t sequence[4];
    buffer_append(out, sequence, (size_t)utf8proc_encode_char((utf8proc_int32_t)code_point, sequence));
}

bool text_append_converted(buffer *out, bytes text, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return false;
    char *rest = (char *)text.data, piece[4096];
    size_t unit = strncmp(encoding, "UTF-16", 6) == 0 ? 2 : 1;
    for (size_t left = text.size; left >= unit;) {
        char *end = piece;
        size_t room = sizeof piece;
        bool is_stuck = iconv(converter, &rest, &left, &end, &room) == (size_t)-1 && errno != E2BIG;
        buffer_append(out, piece, (size_t)(end - piece));
        if (!is_stuck || left < unit) continue;
        text_append_utf8(out, REPLACEMENT_CHARACTER);
        rest += unit, left -= unit;
    }
    iconv_close(converter);
    return true;
}

bool text_is_control(uint32_t code_point) {
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) ||
           (code_point >= 0x2028 && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
}

size_t text_scan_control(bytes text, uint32_t *code_point) {
    size_t length = text.size ? decode_utf8(text, code_point) : 0;
    return length && text_is_control(*code_point) ? length : 0;
}

void text_make_printable(char *text) {
    for (size_t at = 0, size = strlen(text); at < size;) {
        uint32_t code_point;
        size_t length = decode_utf8((bytes){(const uint8_t *)text + at, size - at}, &code_point);
        if (!length || text_is_control(code_point))
            text[at++] = '?';
        else
            at += length;
    }
}

void text_append_printable(buffer *out, const char *format, ...) {
    fault line;
    TEXT_FROM_FORMAT(line.text, format);
    buffer_append(out, line.text, strlen(line.text));
}

/* Unicode's White_Space and Default_Ignorable_Code_Point, and the blank Braille pattern. */
static bool is_blank(uint32_t code_point) {
    static const uint32_t ranges[][2] = {
        {0x20, 0x20},     {0xa0, 0xa0},       {0xad, 0xad},       {0x34f, 0x34f},    {0x61c, 0x61c},   {0x115f, 0x1160},
        {0x1680, 0x1680}, {0x17b4, 0x17b5},   {0x180b, 0x180f},   {0x2000, 0x200f},  {0x2028, 0x202f}, {0x205f, 0x206f},
        {0x2800, 0x2800}, {0x3000, 0x3000},   {0x3164, 0x3164},   {0xfe00, 0xfe0f},  {0xfeff, 0xfeff}, {0xffa0, 0xffa0},
        {0xfff0, 0xfff8}, {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0xe0000, 0xe0fff}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        if (code_point >= ranges[i][0] && code_point <= ranges[i][1]) return true;
    }
    return false;
}

void text_append_folded(buffer *out, const char *text) {
    SCOPED_MEMORY utf8proc_uint8_t *folded = NULL;
    utf8proc_map((const utf8proc_uint8_t *)text, 0, &folded, UTF8PROC_NULLTERM | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
    buffer_print(out, "%s", folded ? (const char *)folded : text);
}

void text_append_bare(buffer *out, const char *text) {
    SCOPED(buffer) visible = {0};
    uint32_t code_point;
    for (size_t at = 0, size = strlen(text), length; at < size; at += length ? length : 1) {
        length = decode_utf8((bytes){(const uint8_t *)text + at, size - at}, &code_point);
        if (length && !is_blank(code_point)) buffer_append(&visible, text + at, length);
    }
    text_append_folded(out, buffer_text(&visible));
}

/* A game that embeds the library may have chosen a locale with a decimal comma. */
static locale_t plain_locale;

static void create_plain_locale(void) {
    plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain_locale) abort();
}

static locale_t enter_plain_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_plain_locale);
    return uselocale(plain_locale);
}

bool text_scan_number(const char **cursor, double *out) {
    char *end;
    locale_t before = enter_plain_locale();
    *out = strtod(*cursor, &end);
    uselocale(before);
    if (end == *cursor || !isfinite(*out)) return false;
    *cursor = end;
    return true;
}

bool text_to_number(const char *text, double *out) {
    return text_scan_number(&text, out) && !*text;
}

void text_append_numbers(buffer *out, const double *numbers, size_t count) {
    locale_t before = enter_plain_locale();
    for (size_t i = 0; i < count; i++) {
        char digits[40];
        for (int precision = 15; precision <= 17; precision++) {
            snprintf(digits, sizeof digits, "%.*g", precision, numbers[i] + 0.0);
            if (strtod(digits, NULL) == numbers[i]) break;
        }
        buffer_print(out, "%s%s", i ? " " : "", digits);
    }
    uselocale(before);
}

void text_append_hex(buffer *out, bytes content) {
    for (size_t i = 0; i < content.size; i++) buffer_print(out, "%02x", content.data[i]);
}

bool text_read_hex(const char *text, uint8_t *out, size_t size) {
    if (strspn(text, "0123456789abcdefABCDEF") != 2 * size || text[2 * size]) return false;
    for (size_t i = 0; i < size; i++) out[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
    return true;
}

void text_append_choices(buffer *out, const char *const *choices) {
    for (size_t i = 0; choices[i]; i++) buffer_print(out, "%s%s", !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
}

int text_find_choice(const char *const *choices, const char *word) {
    for (int i = 0; choices[i]; i++) {
        if (text_same(choices[i], word)) return i;
    }
    return -1;
}

#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = text.data[0];
    *code_point = lead;
    if (lead < 0x80) return 1;
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || length > text.size) return 0;
    uint32_t value = lead & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text.data[i] & 0xc0) != 0x80) return 0;
        value = value << 6 | (text.data[i] & 0x3fu);
    }
    *code_point = value;
    return value >= smallest[length] && value <= 0x10ffff && (value < 0xd800 || value > 0xdfff) ? length : 0;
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
    static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    uint8_t *sequence = buffer_extend(out, length);
    for (size_t i = length - 1; i > 0; i--, code_point >>= 6) sequence[i] = (uint8_t)(0x80 | (code_point & 0x3f));
    sequence[0] = (uint8_t)(leads[length] | code_point);
}

static bool is_control(uint32_t code_point) {
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) ||
           (code_point >= 0x2028 && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
}

void text_make_printable(char *text) {
    for (size_t at = 0, size = strlen(text); at < size;) {
        uint32_t code_point;
        size_t length = decode_utf8((bytes){(const uint8_t *)text + at, size - at}, &code_point);
        if (!length || is_control(code_point))
            text[at++] = '?';
        else
            at += length;
    }
}

void text_append_printable_v(buffer *out, const char *format, va_list arguments) {
    fault line;
    vsnprintf(line.text, sizeof line.text, format, arguments);
    text_make_printable(line.text);
    buffer_append(out, line.text, strlen(line.text));
}

void text_append_printable(buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_append_printable_v(out, format, arguments);
    va_end(arguments);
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

/* The capitals of ASCII, Latin-1, Latin Extended-A, Greek and Cyrillic. Stored names depend on this staying as it is.
 */
static uint32_t to_lower(uint32_t letter) {
    static const struct {
        uint32_t first, last, step, distance;
    } capitals[] = {{'A', 'Z', 1, 32},     {0xc0, 0xd6, 1, 32},   {0xd8, 0xde, 1, 32},  {0x100, 0x12e, 2, 1},
                    {0x132, 0x136, 2, 1},  {0x139, 0x147, 2, 1},  {0x14a, 0x176, 2, 1}, {0x179, 0x17d, 2, 1},
                    {0x391, 0x3ab, 1, 32}, {0x400, 0x40f, 1, 80}, {0x410, 0x42f, 1, 32}};
    for (size_t i = 0; i < sizeof capitals / sizeof *capitals; i++) {
        if (letter >= capitals[i].first && letter <= capitals[i].last &&
            (letter - capitals[i].first) % capitals[i].step == 0)
            return letter + capitals[i].distance;
    }
    return letter;
}

void text_append_bare(buffer *out, const char *text) {
    uint32_t code_point;
    for (size_t at = 0, size = strlen(text), length; at < size; at += length ? length : 1) {
        length = decode_utf8((bytes){(const uint8_t *)text + at, size - at}, &code_point);
        if (length && !is_blank(code_point)) text_append_utf8(out, to_lower(code_point));
    }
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

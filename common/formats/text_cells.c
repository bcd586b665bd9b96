#include "formats/text_cells.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_padding(char c, char separator) {
    return c == ' ' || (c == '\t' && separator != '\t');
}

static bool ends_cell(char c, char separator) {
    return !c || c == separator || (separator == ' ' && c == '\t');
}

void text_cells_split(char *line, char separator, text_cells *out) {
    out->count = 0;
    const char *first = line + strspn(line, " \t\"");
    if (*first == '#' || (first[0] == '/' && first[1] == '/')) return;
    for (bool has_more = true; has_more;) {
        while (is_padding(*line, separator)) line++;
        char *start = line, *quote = *line == '"' ? strchr(line + 1, '"') : NULL;
        if (quote) *start++ = *quote = ' ', line = quote + 1;
        while (!ends_cell(*line, separator)) line++;
        char *end = line++;
        has_more = *end;
        while (end > start && is_padding(end[-1], separator)) end--;
        while (start < end && *start == ' ') start++;
        *end = '\0';
        ARRAY_PUSH(out, start);
    }
    while (out->count && !*out->items[out->count - 1]) out->count--;
}

static size_t count_digits(const char *text) {
    size_t count = 0;
    while (is_digit(text[count])) count++;
    return count;
}

static const char *copy(const char *from, size_t count, char **to) {
    memcpy(*to, from, count);
    *to += count;
    return from + count;
}

/* What parts the thousands after the first digits, or 0. */
static char find_grouping(const char *digits, char decimal_mark, cell_number *out) {
    size_t count = count_digits(digits);
    char mark = digits[count];
    if (count < 1 || count > 3 || *digits == '0' || !mark || !strchr(".,' ", mark) ||
        count_digits(digits + count + 1) != 3)
        return 0;
    char after = digits[count + 4];
    if (mark == ' ' || mark == '\'' || after == '.' || after == ',') return mark;
    out->is_ambiguous = !after;
    return (char)(out->is_ambiguous && decimal_mark && decimal_mark != mark ? mark : 0);
}

bool text_cell_scan(const char *cell, char decimal_mark, cell_number *out) {
    out->decimal_mark = 0;
    out->is_ambiguous = false;
    if (strlen(cell) >= sizeof out->plain) return false;
    char *to = out->plain;
    const char *at = copy(cell, *cell == '-' || *cell == '+', &to), *digits = to;
    char grouping = find_grouping(at, decimal_mark, out);
    at = copy(at, count_digits(at), &to);
    while (grouping && *at == grouping && count_digits(at + 1) == 3) at = copy(at + 1, 3, &to);
    if (grouping == '.' || grouping == ',') out->decimal_mark = grouping == '.' ? ',' : '.';
    if (*at != grouping && (*at == '.' || (*at == ',' && is_digit(at[1])))) {
        out->decimal_mark = *at;
        *to++ = '.';
        at = copy(at + 1, count_digits(at + 1), &to);
    }
    bool has_digits = to > digits + 1 || (to > digits && *digits != '.');
    if (*at == 'e' || *at == 'E') {
        size_t sign = at[1] == '-' || at[1] == '+', count = count_digits(at + 1 + sign);
        if (count) at = copy(at, 1 + sign + count, &to);
    }
    *to = '\0';
    out->is_verbatim = !grouping && out->decimal_mark != ',' && (!out->is_ambiguous || decimal_mark == '.');
    if (out->is_ambiguous) out->decimal_mark = 0;
    return has_digits && !*at;
}

bool text_cell_is_missing(const char *cell) {
    static const char *const words[] = {"",       "*",       "nan", "na",      "n/a",    "#n/a",   "null",     "none",
                                        "nodata", "no data", "inf", "1.#qnan", "1.#ind", "1.#inf", "nan(ind)", NULL};
    return text_find_choice(words, cell + (*cell == '-')) >= 0;
}

char text_cells_find_mark(const text_cells *cells) {
    cell_number number;
    for (size_t i = 0; i < cells->count; i++) {
        if (text_cell_scan(cells->items[i], 0, &number) && number.decimal_mark) return number.decimal_mark;
    }
    return 0;
}

status text_cell_read(const text_lines *lines, const char *cell, char decimal_mark, cell_number *out) {
    if (!text_cell_scan(cell, decimal_mark, out)) return text_lines_refuse(lines, "\"%.40s\" is not a number", cell);
    if (out->is_ambiguous && !decimal_mark) {
        return text_lines_refuse(lines,
                                 "%s is ambiguous: its mark may part thousands or decimals; save the file with "
                                 "decimal points and without thousands separators",
                                 cell);
    }
    if (!out->decimal_mark || !decimal_mark || out->decimal_mark == decimal_mark) return STATUS_OK;
    return text_lines_refuse(lines, "%s has a decimal %s, unlike the numbers before it; use one kind in the file", cell,
                             out->decimal_mark == ',' ? "comma" : "point");
}

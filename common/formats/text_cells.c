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

/* A spreadsheet's errors, such as #N/A and #DIV/0!, are cells. */
static bool is_comment(const char *line) {
    if (*line != '#') return line[0] == '/' && line[1] == '/';
    char after = line[1 + strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0")];
    return strncmp(line, "#N/A", 4) != 0 && after != '!' && after != '?';
}

void text_cells_split(char *line, char separator, text_cells *out) {
    out->count = 0;
    if (is_comment(line + strspn(line, " \t\""))) return;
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

void text_cells_add_clues(const text_cells *cells, mark_clues *clues) {
    cell_number number;
    for (size_t i = 0; i < cells->count && !clues->mark; i++) {
        const char *cell = cells->items[i];
        if (!text_cell_scan(cell, 0, &number)) continue;
        clues->mark = number.decimal_mark;
        clues->has_comma |= strchr(cell, ',') != NULL;
        clues->has_point |= strchr(cell, '.') != NULL;
        clues->ambiguous_columns |= (uint64_t)number.is_ambiguous << i % 64;
        clues->hundreds_columns |= (uint64_t)(count_digits(cell) == 3 && !cell[3] && strcmp(cell, "999") != 0)
                                   << i % 64;
    }
}

/* A column of 987 and 1.234 may count thousands. Where semicolons part the columns, that is because of decimal commas.
 */
char text_cells_judge_clues(const mark_clues *clues, char separator) {
    if (clues->mark || clues->ambiguous_columns & clues->hundreds_columns) return clues->mark;
    return (char)(!clues->has_comma ? '.' : !clues->has_point && separator == ';' ? ',' : 0);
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

#include "formats/text_grid.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/gdal_files.h"
#include "formats/text_cells.h"

#include <inttypes.h>
#include <string.h>

#define ASCII_GRID_COPY_MAX_BYTES ((size_t)2047 * MIB)
#define MISSING "-3.4e38" /* beyond any height */
enum { MAX_TITLE_LINES = 20, PLAIN_HEADER_LINE_BYTES = 100 /* GDAL looks at the first KiB alone */ };

enum { KEY_COLUMNS, KEY_ROWS };
static const char *const KEYS[] = {"ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize",
                                   "dx", "dy", "nodata_value",
                                   /* other spellings, in the same order from the fifth on */
                                   "xllcentre", "yllcentre", "cell_size", "xdim", "ydim", "nodata", NULL};
enum { KEY_COUNT = 10, SECOND_SPELLING = 6 };

typedef struct ascii_grid {
    const char *path;
    text_lines *lines;
    text_cells cells;
    const char *separators; /* besides spaces */
    char header_mark, data_mark;
    bool has_fractions, has_height;
    double values[KEY_COUNT];
    bool is_given[KEY_COUNT];
    bool is_verbatim; /* GDAL can read the file itself */
    buffer *copy;     /* gets the file in plain form; may be NULL */
} ascii_grid;

/* Which key the line starts with, or -1. `rest` gets what follows that. */
static int find_key(char *line, char **rest) {
    char key[16] = "";
    line += strspn(line, " \t\"");
    size_t size = strcspn(line, " \t\";,=:");
    if (size < sizeof key) memcpy(key, line, size);
    *rest = line + size;
    int index = text_find_choice(KEYS, key);
    return index < KEY_COUNT ? index : index - SECOND_SPELLING;
}

/* Passes over a title. */
static char *find_header(text_lines *lines, bool *has_title) {
    char *line, *rest;
    for (int i = 0; i < MAX_TITLE_LINES && (line = text_lines_next(lines)); i++) {
        *has_title = i > 0;
        if (find_key(line, &rest) >= 0 && strpbrk(rest, "0123456789")) return line;
    }
    return NULL;
}

bool ascii_grid_is_file(const char *path) {
    text_lines *lines = NULL;
    fault why;
    if (text_lines_open(path, TEXT_GRID_PROBED_BYTES, &lines, &why) != STATUS_OK) return false;
    bool has_title, has_size = false;
    char *line = find_header(lines, &has_title), *rest;
    for (int i = 0; line && i < MAX_TITLE_LINES && !has_size; i++, line = text_lines_next(lines))
        has_size = find_key(line, &rest) == KEY_COLUMNS;
    return text_lines_close(lines, STATUS_OK) == STATUS_OK && has_size;
}

static void split(ascii_grid *self, char *line, const char *separators) {
    self->is_verbatim &= !strpbrk(line, "\"#/");
    for (char *at = line; (at = strpbrk(at, separators));) *at = ' ', self->is_verbatim = false;
    text_cells_split(line, ' ', &self->cells);
}

/* Leaves the cells of the next line, without a key. Returns that key, or -1. */
static int split_line(ascii_grid *self, char *line) {
    char *rest;
    int key = find_key(line, &rest);
    if (key >= 0 && rest[*rest == '"'] == ',') self->separators = ";,";
    if (key >= 0) self->is_verbatim &= STARTS_WITH_CI(line, KEYS[key]) && strlen(line) < PLAIN_HEADER_LINE_BYTES;
    if (key >= 0 && *rest == '"') rest++;
    for (char *sign = rest; key >= 0 && (sign = strpbrk(sign, "=:"));) *sign = ' ', self->is_verbatim = false;
    split(self, key < 0 ? line : rest, self->separators);
    return key;
}

/* Nearly every line is like "12 -3.5 7", and needs only to be counted. Gives 0 for any other. */
static int64_t count_plain_heights(const ascii_grid *self, const char *at) {
    for (int64_t count = 0;; count++) {
        while (*at == ' ') at++;
        if (!*at) return count;
        const char *start = at += *at == '-';
        while (*at >= '0' && *at <= '9') at++;
        if (at == start) return 0;
        for (bool has_fraction = self->data_mark == '.' && *at == '.'; has_fraction;)
            has_fraction = *++at >= '0' && *at <= '9';
        if ((*at && *at != ' ') || (size_t)(at - start) >= sizeof(cell_number){0}.plain - 1) return 0;
    }
}

/* Whole numbers are a clue only beside one like 1.234. Returns whether it passed over any. */
static bool gather_clues(ascii_grid *self, bool skips_whole_numbers, mark_clues *header, mark_clues *data) {
    bool has_title, has_skipped = false;
    for (char *line = find_header(self->lines, &has_title); line && !data->mark; line = text_lines_next(self->lines)) {
        if (skips_whole_numbers && count_plain_heights(self, line))
            has_skipped = true;
        else
            text_cells_add_clues(&self->cells, split_line(self, line) >= 0 ? header : data);
    }
    text_lines_rewind(self->lines);
    return has_skipped;
}

/* Programs that follow their user's language may do so in the header alone, or in the heights alone. */
static void find_marks(ascii_grid *self) {
    mark_clues header = {0}, data = {0};
    if (gather_clues(self, true, &header, &data) && !data.mark && data.ambiguous_columns)
        gather_clues(self, false, &header, &data);
    self->data_mark = text_cells_judge_clues(&data, ' ');
    if (!data.mark && header.mark == ',') self->data_mark = (char)(data.has_point ? 0 : ',');
    self->has_fractions = data.has_point;
    self->header_mark = (char)(header.mark ? header.mark : self->data_mark);
}

static status read_cell(ascii_grid *self, const char *cell, char mark, cell_number *out) {
    if (text_cell_read(self->lines, cell, mark, out) == STATUS_OK) {
        self->is_verbatim &= out->is_verbatim;
    } else if (text_cell_is_missing(cell)) {
        /* GDAL knows this one word, among fractions, unless it comes first and looks like a key. */
        self->is_verbatim &= self->has_fractions && self->has_height && strcmp(cell, "nan") == 0;
        memcpy(out->plain, MISSING, sizeof MISSING);
    } else {
        return STATUS_INVALID;
    }
    if (self->copy) buffer_print(self->copy, " %s", out->plain);
    return STATUS_OK;
}

static status read_key(ascii_grid *self, int key) {
    cell_number number;
    if (self->cells.count != 1) return text_lines_refuse(self->lines, "expected one number after %s", KEYS[key]);
    const char *cell = self->cells.items[0];
    if (self->copy) buffer_print(self->copy, "%s", KEYS[key]);
    bool shows_mark = text_cell_scan(cell, 0, &number) && number.decimal_mark;
    TRY(read_cell(self, cell, (char)(shows_mark ? number.decimal_mark : self->header_mark), &number));
    double value = 0;
    text_to_number(number.plain, &value);
    if (key <= KEY_ROWS && value != floor(value))
        return text_lines_refuse(self->lines, "%s is %s; expected a whole number", KEYS[key], cell);
    if (self->is_given[key] && self->values[key] != value)
        return text_lines_refuse(self->lines, "%s is given twice; remove one", KEYS[key]);
    self->is_given[key] = true;
    self->values[key] = value;
    return STATUS_OK;
}

/* GDAL puts a grid at 0, 0 where half of its corner is missing. */
static status check_header(const ascii_grid *self, fault *why) {
    const bool *has = self->is_given;
    if (!has[KEY_COLUMNS] || !has[KEY_ROWS] || has[2] != has[3] || has[4] != has[5] || !(has[6] || (has[7] && has[8])))
        return text_lines_refuse(self->lines, "expected ncols, nrows, xllcorner, yllcorner and cellsize before this");
    return grid_source_check_size(self->path, (int64_t)fmin(fmax(self->values[KEY_COLUMNS], 0), 1e9),
                                  (int64_t)fmin(fmax(self->values[KEY_ROWS], 0), 1e9), why);
}

static status read_file(ascii_grid *self, fault *why) {
    bool has_title = false;
    int64_t count = 0, expected = 0;
    for (char *line = find_header(self->lines, &has_title); line; line = text_lines_next(self->lines)) {
        int64_t plain = count && !self->copy ? count_plain_heights(self, line) : 0;
        int key = plain ? -1 : split_line(self, line);
        cell_number number;
        if (plain) {
            count += plain;
        } else if (key >= 0 && !expected) {
            TRY(read_key(self, key));
        } else if (self->cells.count) {
            if (!expected) TRY(check_header(self, why));
            expected = (int64_t)(self->values[KEY_COLUMNS] * self->values[KEY_ROWS]);
            if (count == expected && key < 0 && !text_cell_scan(self->cells.items[0], 0, &number)) break; /* a footer */
            for (size_t i = 0; i < self->cells.count; i++, self->has_height = true)
                TRY(read_cell(self, self->cells.items[i], self->data_mark, &number));
            count += (int64_t)self->cells.count;
        }
        if (count > expected) {
            return text_lines_refuse(self->lines, "more than the %" PRId64 " heights that ncols and nrows call for",
                                     expected);
        }
        if (self->copy) buffer_print(self->copy, "%s", key >= 0 || self->cells.count ? "\n" : "");
        if (self->copy && self->copy->size > ASCII_GRID_COPY_MAX_BYTES)
            return FAIL(why, STATUS_LIMIT, "%s is past 2 GiB, so it must be plain ASCII with decimal points",
                        self->path);
    }
    self->is_verbatim &= !has_title && text_lines_are_verbatim(self->lines);
    if (expected && count == expected) return STATUS_OK;
    return text_lines_refuse(self->lines, "the file is cut short, after %" PRId64 " heights", count);
}

status ascii_grid_open(const char *path, GDALDatasetH *out, fault *why) {
    ascii_grid self = {path, .separators = ";", .is_verbatim = true};
    SCOPED(buffer) copy = {0};
    TRY(text_lines_open(path, UINT64_MAX, &self.lines, why));
    find_marks(&self);
    status result = read_file(&self, why);
    if (result == STATUS_OK && !self.is_verbatim) {
        self.copy = &copy;
        text_lines_rewind(self.lines);
        result = read_file(&self, why);
    }
    result = text_lines_close(self.lines, result);
    if (result == STATUS_OK)
        result = gdal_files_open(path, (const char *const[]){"AAIGrid", NULL}, self.copy, out, why);
    if (result == STATUS_UNSUPPORTED) result = FAIL(why, STATUS_INVALID, "%s has a header that cannot be read", path);
    free(self.cells.items);
    return result;
}

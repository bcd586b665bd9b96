#include "formats/point_table.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/text_cells.h"

#include <cpl_string.h>
#include <string.h>

enum { PROBED_LINES = 64, MATRIX_MIN_COLUMNS = 16, X = 0, Y, Z };
#define NO_COLUMN SIZE_MAX

struct point_table {
    const char *path;
    fault *why;
    text_lines *lines;
    text_cells cells;
    char separator, decimal_mark;
    size_t width;                    /* how many cells a row has */
    size_t numbers[4], number_count; /* the first columns that hold numbers, and how many do */
    int title_lines;                 /* before the first row */
    char *header_line;               /* NULL if there is none */
    text_cells header;               /* inside that */
    size_t columns[3];
    bool is_matrix, is_named;
    int64_t rows_read;
    size_t next_cell; /* of a matrix */
};

static const char *const NAMES[3][20] = {{"x", "easting", "eastings", "east", "e", "rechtswert", "ost", "ostwert",
                                          "xcoord", "utmx", "lon", "long", "lng", "longitude", NULL},
                                         {"y", "northing", "northings", "north", "n", "hochwert", "nord", "nordwert",
                                          "ycoord", "utmy", "lat", "latitude", NULL},
                                         {"z", "height", "heights", "elevation", "elev", "altitude", "alt", "h",
                                          "hoehe", "h\xc3\xb6he", "zcoord", "depth", "dem", "dtm", "topo", NULL}};

static char **split_words(const char *name) {
    return CSLTokenizeString2(name, " \t_-.,/()[]", 0);
}

static bool has_word(const char *name, const char *const *choices) {
    char **words = split_words(name);
    bool is_found = false;
    for (char **word = words; *word; word++) is_found |= text_find_choice(choices, *word) >= 0;
    CSLDestroy(words);
    return is_found;
}

/* From a name like "Elevation (ft)" or "z_m". */
static double find_unit_m(const char *name) {
    char **words = split_words(name);
    double unit_m = text_contains(name, "survey f") ? gdal_layout_unit_m("survey") : 0;
    for (char **word = words; *word && unit_m == 0; word++) unit_m = gdal_layout_unit_m(*word);
    CSLDestroy(words);
    return unit_m;
}

/* Splits a copy of the line, which the caller frees. */
static char *split_copy(const char *line, char separator, text_cells *out) {
    char *copy = memory_copy_text(line);
    text_cells_split(copy, separator, out);
    return copy;
}

static bool is_number(const char *cell) {
    cell_number number;
    return text_cell_scan(cell, 0, &number);
}

static size_t count_numbers(point_table *self, const char *line, char separator) {
    char *copy = split_copy(line, separator, &self->cells);
    size_t count = 0;
    for (size_t i = 0; i < self->cells.count; i++) {
        if (!is_number(self->cells.items[i])) continue;
        if (count < COUNT_OF(self->numbers)) self->numbers[count] = i;
        count++;
    }
    free(copy);
    return count;
}

/* Takes the shape that most lines have. The comma comes last, since it also parts decimals. */
static bool find_shape(point_table *self, char **lines) {
    size_t best_votes = 0, best_line = 0;
    for (const char *separator = ";| \t,"; *separator; separator++) {
        size_t widths[PROBED_LINES], count = 0;
        for (; lines[count]; count++)
            widths[count] = count_numbers(self, lines[count], *separator) >= 3 ? self->cells.count : 0;
        for (size_t i = 0; i < count; i++) {
            size_t votes = 0;
            for (size_t other = 0; other < count && widths[i]; other++) votes += widths[other] == widths[i];
            if (votes > best_votes || (votes == best_votes && *separator == self->separator))
                best_votes = votes, best_line = i, self->separator = *separator;
        }
    }
    if (best_votes < 2) return false;
    self->number_count = count_numbers(self, lines[best_line], self->separator);
    self->width = self->cells.count;
    return true;
}

static size_t find_column(const text_cells *header, int axis) {
    for (size_t i = 0; i < header->count; i++) {
        if (has_word(header->items[i], NAMES[axis])) return i;
    }
    return NO_COLUMN;
}

/* Where spaces part the columns, a unit in brackets belongs to the name before it. */
static char *split_header(const point_table *self, const char *line, text_cells *out) {
    char *copy = memory_copy_text(line + strspn(line, "#/")), separator = self->separator;
    if (separator == ' ' && strpbrk(copy, "\t,;")) separator = *strpbrk(copy, "\t,;");
    for (char *at = copy; separator == ' ' && *at; at++) {
        if (*at == ' ' && (at[1] == '(' || at[1] == '[')) *at = '_';
    }
    text_cells_split(copy, separator, out);
    return copy;
}

static bool names_places(const text_cells *header) {
    size_t x = find_column(header, X), y = find_column(header, Y);
    return x != NO_COLUMN && y != NO_COLUMN && x != y;
}

/* Also one with a damaged cell, which must be reported rather than passed over as a title. */
static bool is_row(point_table *self, const char *line) {
    char *copy = split_copy(line, self->separator, &self->cells);
    size_t values = 0, count = self->cells.count;
    for (size_t i = 0; i < count; i++) {
        const char *cell = self->cells.items[i];
        values += is_number(cell) || (strlen(cell) > 1 && text_cell_is_missing(cell));
    }
    free(copy);
    return values >= 2 && (count == self->width || 2 * values > count);
}

/* The header is the last line above the rows that names x and y, or else the last that is as wide as they are. */
static void find_header(point_table *self, char **lines) {
    for (; lines[self->title_lines]; self->title_lines++) {
        const char *line = lines[self->title_lines];
        if (is_row(self, line)) return;
        char *copy = split_header(self, line, &self->cells);
        bool is_named = names_places(&self->cells) && (self->separator != ' ' || self->cells.count <= self->width + 1);
        if (is_named || (!self->is_named && self->cells.count == self->width)) {
            free(self->header_line);
            self->header_line = split_header(self, line, &self->header);
            self->is_named = is_named;
        }
        free(copy);
    }
}

status point_table_open(const char *path, uint64_t max_bytes, point_table **out, fault *why) {
    text_lines *lines = NULL;
    TRY(text_lines_open(path, max_bytes, &lines, why));
    point_table *self = memory_alloc(1, sizeof *self);
    *self = (point_table){path, why, .lines = lines};
    char *first[PROBED_LINES + 1] = {0};
    const char *line;
    for (size_t i = 0; i < PROBED_LINES && (line = text_lines_next(lines)); i++) first[i] = memory_copy_text(line);
    bool is_table = find_shape(self, first);
    if (is_table) find_header(self, first);
    for (size_t i = 0; i < PROBED_LINES; i++) free(first[i]);
    if (!is_table) return point_table_close(self, FAIL(why, STATUS_UNSUPPORTED, "%s holds no rows of numbers", path));
    *out = self;
    return STATUS_OK;
}

status point_table_close(point_table *self, status result) {
    result = text_lines_close(self->lines, result);
    free(self->cells.items);
    free(self->header.items);
    free(self->header_line);
    free(self);
    return result;
}

void point_table_rewind(point_table *self) {
    text_lines_rewind(self->lines);
    for (int i = 0; i < self->title_lines; i++) text_lines_next(self->lines);
    self->rows_read = 0;
    self->next_cell = self->width;
}

/* False if no number has a comma or a point. */
static bool find_decimal_mark(point_table *self) {
    mark_clues clues = {0};
    point_table_rewind(self);
    for (char *line; !clues.mark && (line = text_lines_next(self->lines));) {
        text_cells_split(line, self->separator, &self->cells);
        text_cells_add_clues(&self->cells, &clues);
    }
    self->decimal_mark = text_cells_judge_clues(&clues, self->separator);
    return clues.has_comma || clues.has_point;
}

/* A spreadsheet may number its rows and columns, and those numbers must not become ground. */
static status check_no_labels(point_table *self) {
    char *line = text_lines_next(self->lines);
    if (line) text_cells_split(line, self->separator, &self->cells);
    char **cells = self->cells.items;
    bool counts = line && self->cells.count >= MATRIX_MIN_COLUMNS;
    double before = 0, step = 0, value = 0;
    for (size_t i = 1; counts && i < self->cells.count; i++, before = value) {
        cell_number number;
        counts = text_cell_scan(cells[i], self->decimal_mark, &number) && text_to_number(number.plain, &value);
        if (i == 2) step = value - before;
        counts &= i < 2 || fabs(value - before - step) < 0.1 * fabs(step);
    }
    counts = counts && (!is_number(cells[0]) || (step == 1 && value <= (double)self->cells.count));
    if (!counts && !(self->header.count && !*self->header.items[0])) return STATUS_OK;
    return text_lines_refuse(self->lines, "the rows or columns of these heights have labels; save it without them");
}

static status find_heights(point_table *self, const char *wanted) {
    size_t named = 0, others = 0, other = NO_COLUMN;
    for (size_t i = 0; i < self->header.count; i++) {
        const char *name = self->header.items[i];
        if (i == self->columns[X] || i == self->columns[Y]) continue;
        if (*wanted ? text_same(name, wanted) : has_word(name, NAMES[Z])) named++, self->columns[Z] = i;
        if (*name && !has_word(name, (const char *const[]){"id", "fid", "index", "no", "nr", NULL}))
            others++, other = i;
    }
    if (named == 0 && !*wanted) named = others, self->columns[Z] = other;
    if (named == 1) return STATUS_OK;
    SCOPED(buffer) names = {0};
    for (size_t i = 0; i < self->header.count; i++) text_append_printable(&names, " \"%s\"", self->header.items[i]);
    return FAIL(self->why, named ? STATUS_INVALID : STATUS_UNSUPPORTED,
                "cannot tell which column of %s holds the heights; name it z, or give its stamp a variable:%s",
                self->path, buffer_text(&names));
}

/* A table of something else is no failure of a folder that holds it. */
static status judge_failure(const point_table *self, status result) {
    bool is_meant = self->is_named || self->rows_read > PROBED_LINES || text_has_suffix(self->path, ".xyz");
    return result == STATUS_INVALID && !is_meant ? STATUS_UNSUPPORTED : result;
}

status point_table_choose_columns(point_table *self, const char *heights, gdal_claims *claims) {
    bool has_decimals = find_decimal_mark(self);
    point_table_rewind(self);
    memcpy(self->columns, self->numbers, sizeof self->columns);
    self->is_matrix = !self->is_named && self->width >= MATRIX_MIN_COLUMNS;
    if (self->is_matrix) return judge_failure(self, check_no_labels(self));
    bool is_wider = self->is_named ? self->width > self->header.count : self->width > 3 && !self->header_line;
    if (is_wider && self->separator == ',' && !has_decimals) {
        return FAIL(self->why, STATUS_INVALID,
                    "%s is ambiguous: its commas may part decimals as well as columns; save it with decimal points, or "
                    "name every column in a first line",
                    self->path);
    }
    if (self->is_named) {
        for (int axis = X; axis <= Y; axis++) self->columns[axis] = find_column(&self->header, axis);
        TRY(find_heights(self, heights));
        self->width = MAX(self->width, self->header.count);
    }
    if (self->columns[Z] >= self->header.count) return STATUS_OK;
    const char *x = self->header.items[self->columns[X]], *z = self->header.items[self->columns[Z]];
    claims->is_in_degrees = has_word(x, (const char *const[]){"lon", "long", "lng", "longitude", NULL});
    claims->map_unit_m = find_unit_m(x);
    claims->height_unit_m = find_unit_m(z);
    claims->is_named_depth = text_contains(z, "depth");
    return STATUS_OK;
}

bool point_table_assumes_order(const point_table *self) {
    return !self->is_named && !self->is_matrix;
}

bool point_table_try_other_columns(point_table *self) {
    if (!point_table_assumes_order(self)) return false;
    const size_t *n = self->numbers;
    memcpy(self->columns, (size_t[]){n[1], n[2], self->number_count > 3 ? n[3] : n[0]}, sizeof self->columns);
    return true;
}

bool point_table_has_places(const point_table *self) {
    return !self->is_matrix;
}

status point_table_refuse(const point_table *self, const char *message) {
    return judge_failure(self, text_lines_refuse(self->lines, "%s", message));
}

/* Files that were joined repeat their header. */
static bool is_header(const point_table *self) {
    return self->header.count && *self->header.items[0] && strcmp(self->cells.items[0], self->header.items[0]) == 0;
}

static status next_row(point_table *self, bool *is_there) {
    char *line;
    while ((line = text_lines_next(self->lines))) {
        text_cells_split(line, self->separator, &self->cells);
        if (self->cells.count && !is_header(self)) break;
    }
    *is_there = line;
    self->rows_read++;
    size_t count = self->cells.count;
    bool lacks_only_height = !self->is_matrix && count + 1 == self->width && count == self->columns[Z];
    if (!line || count == self->width || (count < self->width && (self->separator != ' ' || lacks_only_height)))
        return STATUS_OK;
    return text_lines_refuse(self->lines, "%zu columns, where the other lines have %zu", count, self->width);
}

static status read_number(const point_table *self, size_t column, bool may_be_missing, double *out) {
    const char *cell = column < self->cells.count ? self->cells.items[column] : "";
    cell_number number;
    status result = text_cell_read(self->lines, cell, self->decimal_mark, &number);
    if (result == STATUS_OK && text_to_number(number.plain, out)) return STATUS_OK;
    *out = NAN;
    if (result == STATUS_OK)
        return may_be_missing ? STATUS_OK : text_lines_refuse(self->lines, "%s is too large", cell);
    return may_be_missing && text_cell_is_missing(cell) ? STATUS_OK : result;
}

static status next_point(point_table *self, double point[3], bool *is_there) {
    *is_there = true;
    if (!self->is_matrix || self->next_cell == self->width) {
        TRY(next_row(self, is_there));
        self->next_cell = 0;
    }
    if (!*is_there) return STATUS_OK;
    for (int axis = X; axis <= Z && !self->is_matrix; axis++)
        TRY(read_number(self, self->columns[axis], axis == Z, &point[axis]));
    if (!self->is_matrix) return STATUS_OK;
    point[X] = (double)self->next_cell;
    point[Y] = (double)-self->rows_read;
    return read_number(self, self->next_cell++, true, &point[Z]);
}

status point_table_next(point_table *self, double point[3], bool *is_there) {
    return judge_failure(self, next_point(self, point, is_there));
}

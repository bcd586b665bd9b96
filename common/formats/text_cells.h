/* The cells of a line of text, and the numbers in them, as any country writes those. Not for other rooms. */
#pragma once

#include "formats/text_lines.h"

typedef struct text_cells {
    char **items; /* inside the line that was split */
    size_t count, capacity;
} text_cells;

/* Cuts `line` up in place. A `separator` of ' ' stands for any run of spaces and tabs. Quotes, spaces around a cell and
 * empty cells at the end are dropped. A comment, which starts with '#' or "//", has no cells. */
void text_cells_split(char *line, char separator, text_cells *out);

typedef struct cell_number {
    char plain[64];    /* as strtod reads it */
    char decimal_mark; /* '.' or ',' if the cell shows which its file uses; else 0 */
    bool is_ambiguous; /* like 1,234 */
    bool is_verbatim;  /* `plain` repeats the cell */
} cell_number;

/* False if the cell is no number. Thousands may be grouped. An ambiguous cell is read with `decimal_mark`. */
bool text_cell_scan(const char *cell, char decimal_mark, cell_number *out);

/* Empty, or a word such as NaN or NULL. */
bool text_cell_is_missing(const char *cell);

/* What the lines of a file have shown of its decimal mark. Starts as {0}. */
typedef struct mark_clues {
    char mark; /* from the first cell that leaves no doubt; no more lines are needed then */
    bool has_comma, has_point;
    uint64_t ambiguous_columns, hundreds_columns; /* those with a 1.234, and with a bare 987 */
} mark_clues;

void text_cells_add_clues(const text_cells *cells, mark_clues *clues);

/* The decimal mark, or 0 if that stays unclear. */
char text_cells_judge_clues(const mark_clues *clues, char separator);

/* Requires a number that agrees with the file's `decimal_mark`, which is 0 if that is unknown. */
status text_cell_read(const text_lines *lines, const char *cell, char decimal_mark, cell_number *out);

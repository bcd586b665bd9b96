/* Turns the values that mark missing data into NaN, also where the file does not declare them. Not for other rooms. */
#pragma once

#include "formats/grid_source.h"

/* What the file itself says, in its stored values. */
typedef struct no_data_desc {
    bool has_mark;
    double mark;
    bool has_mask;      /* its reader gives NaN where that says so */
    bool is_color_code; /* so that a request names its mark in metres */
    bool is_complete;   /* the format has no use for any other mark */
} no_data_desc;

/* Owns `stored`, whose samples are as the file has them. */
grid_source *no_data_source_create(grid_source *stored, const no_data_desc *desc, const elevation_request *request);

/* True for NaN, and for any value but 0 that tools use as a mark. */
bool no_data_source_may_be_mark(float sample);

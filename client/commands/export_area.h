/* The grid of places that an export covers, and the pieces in which it is streamed. */
#pragma once

#include "commands/command.h"

enum { EXPORT_PIECE_MAX_SIDE = 512 };

typedef struct export_area {
    double west, north, step;
    int32_t width, height, piece_side;
    int level;
} export_area;

/* From the arguments X0 Y0 X1 Y1 after the file's name, and the option `step`. */
status export_area_read(call *asked, export_area *out);

/* How commands get ground: a queue of areas whose pages stream at the same time, so that the link never waits for a
 * round trip. What it holds is bounded, and goes when the call ends. Not for other rooms. */
#pragma once

#include "commands/command.h"
#include "terrain/page_key.h"

typedef struct ground_piece {
    area ground; /* as far as that lies in the world */
    int level;
    int detail_level;     /* beside level 0, this finer one wherever it has detail; read with ground_fetch_level_at */
    bool has_surface;     /* with all that terrane_materials_on_level needs */
    bool has_water;       /* or with all that terrane_water_at needs */
    bool survives_damage; /* what the server could not read becomes a note; otherwise the call fails, and names it */
    double margin_m;      /* heights around it are streamed too, but not waited for */
} ground_piece;

/* Pending until the pages are here with every edit confirmed so far. They stay until the call ends. */
status ground_fetch(call *asked, ground_piece piece);

/* The level to read at a place of a piece that is here. */
int ground_fetch_level_at(const terrane_client *client, const ground_piece *piece, double x, double y);

/* The ground as it is: level 0, and the finest level wherever that has detail. */
ground_piece ground_fetch_finest(const terrane_client *client, area ground);

/* The height at one place, fetched; also in a hole. Damage does not forbid it. */
status ground_fetch_height(call *asked, double x, double y, double *height);

/* A grid of any size, read in square pieces and in reading order. It is the first member of its user's struct. */
typedef struct ground_scan ground_scan;
struct ground_scan {
    int32_t width, height, piece_side;
    ground_piece (*locate)(const ground_scan *self, rect samples);
    status (*read_run)(ground_scan *self, call *asked, rect samples); /* one row of a piece; it may be pending */
    size_t most_ahead;                                                /* pieces; 0 for as many as the queue takes */
    size_t pieces_asked, pieces_read;
    int32_t rows_read; /* of the next piece */
};

/* Pending until all is read. Shows its progress under the call's first argument. */
status ground_scan_advance(ground_scan *self, call *asked);
size_t ground_scan_count(const ground_scan *self);
rect ground_scan_piece(const ground_scan *self, size_t index);

/* The queue itself. Pushing is pending while it is full. Popping lets go of the oldest piece. */
status ground_fetch_push(call *asked, ground_piece piece);
void ground_fetch_pop(call *asked);
void ground_fetch_end(call *asked);

/* What the name of a file in a download says of it. Not for other rooms. */
#pragma once

#include "base/buffer.h"

typedef enum name_kind {
    NAME_OTHER,      /* only its content can tell */
    NAME_SIDE,       /* a header, a note, a vector map, a mesh or a world: never heights */
    NAME_RASTER,     /* of a format that surveys come in */
    NAME_PICTURE,    /* a heightmap, or as likely a preview */
    NAME_HEADERLESS, /* likewise without a place */
    NAME_TABLE,      /* a grid as text, or as likely notes */
    NAME_ARCHIVE,
    NAME_FOREIGN_ARCHIVE /* of a kind that GDAL does not open */
} name_kind;

name_kind file_name_kind(const char *path);

/* True if the path leads through what a file manager hides, such as __MACOSX. */
bool file_name_is_hidden(const char *path);

/* What a file is, such as "a hillshade", if its name is one that only companions of heights have. Else NULL. */
const char *file_name_companion(const char *path);

typedef struct name_role {
    bool is_heights;
    const char *companion; /* what it is, or NULL */
} name_role;

/* By the words of `path` that `other` lacks. Words that both have name the place or the project. */
name_role file_name_role_beside(const char *path, const char *other);

/* True if a word of it is one for aerial photographs, and it is not named as heights. */
bool file_name_says_photo(const char *name);

enum { NAME_MAX_NUMBERS = 8 };

/* A path, taken apart into words and numbers. A single letter beside a digit counts as a number, as in B2. */
typedef struct name_parts {
    uint64_t family; /* a hash of the words, which the tiles of one set share */
    uint64_t series; /* of those and the extension */
    size_t count;
    int64_t numbers[NAME_MAX_NUMBERS]; /* the last one first */
    int axes[NAME_MAX_NUMBERS];        /* 0 for one that is labelled as a column, 1 as a row, and else -1 */
} name_parts;

name_parts file_name_take_apart(const char *path);

/* The column and row of a name like land_x0_y0.png or r0c0.raw. False if it labels no such pair. */
bool name_parts_find_place(const name_parts *self, int64_t place[2]);

/* Appends a pattern for the other tiles of its series. */
void file_name_append_pattern(const char *path, buffer *out);

/* Tells the formats of vector maps apart. Not for other rooms. */
#pragma once

#include "base/path.h"

typedef struct vector_format {
    const char *driver;
    const char *extensions; /* that only maps have, with a space around each */
    const char *mark;       /* what the start of such a file holds */
    bool is_text;
} vector_format;

/* By content. NULL if it is no map. */
const vector_format *vector_format_of(const char *path);

/* Whether the name, which may end in .gz, is one that only maps have. */
bool vector_format_is_named(const char *path);

/* Appends the files in a folder at any depth, in the order of their names. */
void vector_format_list_folder(const char *folder, path_list *out);

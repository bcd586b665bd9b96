/* What the files that someone names are, as far as photographs go. */
#pragma once

#include "base/path.h"

typedef struct photo_facts {
    bool is_placed;   /* by a georeference or a world file */
    double spacing_m; /* roughly */
} photo_facts;

/* True if a file, folder or pattern stands for a photograph, and for no heights. Where the pixels could be either, as
 * when they are grey, the name decides if `may_judge_by_name`, and otherwise they are heights. */
bool photo_file_is_one(const char *name, bool may_judge_by_name, photo_facts *out);

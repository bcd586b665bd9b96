/* The programs that were built along with this one. */
#pragma once

#include "base/path.h"

#include <stdlib.h>

/* The caller frees it. */
static inline char *sibling_program(const char *name) {
    char *own = path_absolute("/proc/self/exe"), *folder = path_folder(own), *path = path_join(folder, name);
    free(folder);
    free(own);
    return path;
}

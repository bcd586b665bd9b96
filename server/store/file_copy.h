/* A world file, page by page, as another. Not for other rooms. */
#pragma once

#include "store/sql.h"

typedef struct file_copy_desc {
    sql_connection *source; /* nobody else may use it meanwhile, and nobody may write unless it is in a transaction */
    const char *path;
    bool ignores_stop; /* otherwise it ends early when signals_stop_requested */

    /* Optional. Called once `draft` is whole; the copy then replaces what is at `path`. */
    status (*make_way)(void *context, const char *draft, fault *why);
    void *context;
} file_copy_desc;

/* The copy is one file, private to its owner, and appears whole or not at all. */
status file_copy_world(const file_copy_desc *desc, fault *why);

/* Removes what killed copies have left in the folder of `path`. Copying does this too. */
void file_copy_sweep_beside(const char *path);

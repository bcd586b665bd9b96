/* A world file, page by page, as another. Not for other rooms. */
#pragma once

#include "store/sql.h"

/* Nobody else may use `source` meanwhile, and nobody may write unless it is inside a transaction. The copy is one file,
 * private to its owner, and appears whole or not at all. Ends early when signals_stop_requested. */
status file_copy_world(sql_connection *source, const char *path, fault *why);

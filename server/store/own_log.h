/* Sees to it that the log beside a world file is its own, before SQLite reads either. Not for other rooms. */
#pragma once

#include "base/status.h"

/* For a world that no server has open. Another file's log is set aside. The world's own is fetched, if the world was
 * moved away from it. */
status own_log_sort_out(const char *path, bool is_exclusive, fault *why);

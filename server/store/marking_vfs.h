/* SQLite's file systems, with one addition: whenever a log is made durable, so is the world's mark of that log. A
 * commit thus never succeeds in a log that the world would not know as its own. Not for other rooms. */
#pragma once

#include <stdbool.h>

/* The name for sqlite3_open_v2. The exclusive one keeps the log's index in memory, and so all other processes out. */
const char *marking_vfs_name(bool is_exclusive);

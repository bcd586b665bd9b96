/* What an operator does to a world file from a second process, whether or not it is being served. Both see the world as
 * it was at one moment, change nothing in it, and end early when signals_stop_requested. */
#pragma once

#include "base/status.h"

#include <stdio.h>

/* Prints a line for each finding, and fails with STATUS_DAMAGED if there was any. Otherwise prints what it has read. */
status world_tools_check(const char *path, FILE *out, fault *why);

/* Makes one file that needs no other, whole or not at all. Fails if `copy_path` exists. */
status world_tools_backup(const char *path, const char *copy_path, FILE *out, fault *why);

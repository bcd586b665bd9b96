/* What an operator does to a world file from a second process. All end early when signals_stop_requested. Checking and
 * backing up also work while the world is served: they see it as it was at one moment, and change nothing in it. */
#pragma once

#include "base/status.h"

#include <stdio.h>

/* Prints a line for each finding, and fails with STATUS_DAMAGED if there was any. Otherwise prints what it has read. */
status world_tools_check(const char *path, FILE *out, fault *why);

/* Makes one file that needs no other, whole or not at all. Fails if `copy_path` exists. */
status world_tools_backup(const char *path, const char *copy_path, FILE *out, fault *why);

/* For a world that is not being served; it may be damaged or missing. The copy must pass the check, and stays as it is.
 * The file that is replaced is kept as STEM.replaced-N.world. A failure changes nothing. */
status world_tools_restore(const char *path, const char *copy_path, FILE *out, fault *why);

/* Shell patterns, for names that are not looked up on a disk. */
#pragma once

#include <stdbool.h>

/* Ignores case, and lets `*` match a slash. */
bool name_pattern_matches(const char *pattern, const char *name);

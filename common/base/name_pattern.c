#include "base/name_pattern.h"

#include <fnmatch.h>

bool name_pattern_matches(const char *pattern, const char *name) {
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

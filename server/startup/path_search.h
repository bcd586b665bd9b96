/* Finds the file that a mission means, as people and Torque write paths: with backslashes, in another letter case,
 * without an extension, or from the game's root, which is some folder above. Results are the caller's, to free(). */
#pragma once

#include "base/path.h"

enum { GAME_ROOT_MAX_STEPS = 8 };

/* With slashes, and without the "./" or "~/" in front. */
char *path_search_tidy(const char *written);

/* `written` from `folder` alone, in any letter case. `extensions` is NULL-terminated, or NULL. NULL if there is none.
 */
char *path_search_below(const char *folder, const char *written, const char *const *extensions);

/* That, then the same from each folder above, and last the bare name in `folder`, for a level that has been moved. */
char *path_search_around(const char *folder, const char *written, const char *const *extensions);

/* The folders that may be the game's root: this one, and then those above it. */
path_list path_search_list_roots(const char *folder);

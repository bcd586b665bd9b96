/* Names of files. Results are the caller's, to free(). */
#pragma once

#include "base/status.h"

/* Points into `path`, after its last slash. */
const char *path_name(const char *path);

/* The name without its last extension. */
char *path_stem(const char *path);

/* "." if the path has no folder. */
char *path_folder(const char *path);

/* An absolute `name` is returned as it is. */
char *path_join(const char *folder, const char *name);

char *path_with_suffix(const char *path, const char *suffix);

/* With links and dots resolved as far as the path exists. */
char *path_absolute(const char *path);

/* How to get from `folder` to `path`. Both are absolute. */
char *path_relative(const char *folder, const char *path);

typedef enum path_base { PATH_CONFIG, PATH_DATA } path_base;

/* The file `name` in Terrane's XDG folder, which is made, private to the user, if it is missing. */
status path_in_user_folder(path_base base, const char *name, char **out, fault *why);

/* Names of files. Results are the caller's, to free(). */
#pragma once

#include "base/status.h"

#include <stddef.h>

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

typedef struct path_list {
    char **items;
    size_t count, capacity;
} path_list;

/* Appends, in order, the paths that a shell pattern matches from `folder`, whose own name is taken as it is. */
void path_match(const char *folder, const char *pattern, path_list *out);
void path_list_free(path_list *self);

typedef enum path_base { PATH_CONFIG, PATH_DATA, PATH_CACHE } path_base;

/* The file `name` in Terrane's XDG folder, which is made, private to the user, if it is missing. */
status path_in_user_folder(path_base base, const char *name, char **out, fault *why);

/* The same in any folder. */
status path_in_folder(const char *folder, const char *name, char **out, fault *why);

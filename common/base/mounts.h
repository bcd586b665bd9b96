/* What kind of file system a file lies on. */
#pragma once

#include <stdbool.h>

/* True where other machines may use the file too, so that processes cannot count on sharing memory through it. */
bool mounts_is_on_network(const char *path);

/* A private folder for large files that are needed for a while, in $TMPDIR or else /var/tmp. */
#pragma once

#include "base/buffer.h"

typedef struct scratch_folder scratch_folder;

/* Also removes the folders that a killed process of this account left behind. */
status scratch_folder_create(scratch_folder **out, fault *why);

/* Removes it, with all that it holds. */
void scratch_folder_destroy(scratch_folder *self);

const char *scratch_folder_path(const scratch_folder *self);

/* Appends what the path of every such folder starts with. No slash follows before the folder's name ends. */
void scratch_folder_append_prefix(buffer *out);

/* Gives `path` the time of change that `original` has. */
void scratch_folder_copy_time(const char *original, const char *path);

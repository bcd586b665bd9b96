/* What the reading of elevation files depends on, for those who must notice a change. */
#pragma once

#include "base/buffer.h"
#include "base/path.h"

/* Appends what is opened besides the paths themselves: the archive around a member, and the parts of a VRT. */
void elevation_inputs_list(const path_list *paths, path_list *out);

/* Appends those, and what elevation_file_find took from deeper folders: all that a look at `name` would not show. */
void elevation_inputs_list_unseen(const char *name, const path_list *found, path_list *out);

/* Appends the absolute path; for a file from an archive, one that stays the same each time that it is unpacked. */
void elevation_inputs_append_name(const char *path, buffer *out);

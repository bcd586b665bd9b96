/* Unpacks zip, gzip and tar files into a scratch folder, so that every reader meets ordinary files with their side
 * files beside them, and so that the limits count the bytes that really come out. Not for other rooms. */
#pragma once

#include "base/path.h"
#include "base/scratch_folder.h"

/* Starts as {0}. The limits hold for all that one of these unpacks. */
typedef struct unpacker {
    scratch_folder *folder;
    size_t archives, files;
    uint64_t packed_bytes, unpacked_bytes;
} unpacker;

/* By content. */
bool archive_is_one(const char *path);

/* Appends the files in an archive and in the archives within it, in the order of their names. They have the archive's
 * time of change, and last until the unpacker is freed. The archive may be hostile. */
status archive_unpack(unpacker *self, const char *path, path_list *out, fault *why);
void unpacker_free(unpacker *self);

/* Rewrites each path of an unpacked file in `text` to the one that its user knows, such as order.zip/dem.tif. */
void archive_name_members(char *text);

/* Where the name or pattern of members starts in such a path, or NULL if it leads into no archive. By name. */
const char *archive_find_member(const char *path);

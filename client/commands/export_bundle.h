/* The files of one export. All are written under other names first, and take their own only when all are whole. Not for
 * other rooms. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/path.h"

/* Starts as {0}. */
typedef struct export_bundle {
    path_list paths, drafts, new_folders, stale;
    map taken_names, written;
} export_bundle;

status export_bundle_make_folder(export_bundle *self, const char *path, fault *why);

/* `*draft` is for the caller to fill, and lasts as long as the bundle. */
status export_bundle_add(export_bundle *self, const char *path, const char **draft, fault *why);
status export_bundle_add_bytes(export_bundle *self, const char *path, bytes content, fault *why);

/* A file of an earlier export, to be removed unless this one writes it too. */
void export_bundle_retire(export_bundle *self, const char *path);

/* A name that is safe on any system and not yet taken in this bundle, made from `wish`, which may be hostile. The
 * caller frees it. */
char *export_bundle_name(export_bundle *self, const char *wish, const char *extension);

/* If `result` is success, publishes the files in the order that they were added; otherwise removes them. Frees the
 * bundle. */
status export_bundle_finish(export_bundle *self, status result, fault *why);

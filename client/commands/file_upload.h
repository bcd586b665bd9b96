/* Reads the file of a path field on this machine, and sends it to the server. Not for other rooms. */
#pragma once

#include "commands/command.h"

typedef struct planned_object {
    const char *class_name;
    terrane_id id;               /* 0 for a new one */
    const terrane_field *fields; /* those that the command sets */
    size_t count;
} planned_object;

/* `path` is one of those fields. Adds a line on what was read to the call's reply. Sync first, so that the world's map
 * is the present one. */
status file_upload(call *self, const planned_object *planned, const terrane_field *path, terrane_asset *out);

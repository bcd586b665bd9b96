/* Reads the file of a path field on this machine, and sends it to the server. Not for other rooms. */
#pragma once

#include "commands/model_upload.h"
#include "formats/asset_file.h"

typedef struct planned_object {
    const char *class_name;
    terrane_id id;               /* 0 for a new one */
    const terrane_field *fields; /* those that the command sets */
    size_t count;
} planned_object;

/* Starts as {0}, and is so again once it has ended. */
typedef struct file_upload {
    mission *scratch;
    const object *coming;
    buffer stamp_description;
    raster_description stamp; /* of the file of heights that this one is placed on */
    asset_file *source;
    terrane_upload *sending;
    int32_t rows_sent;
    model_upload model; /* in place of all the above */
} file_upload;

/* Pending until the server has the file. `path` is one of the planned fields. Adds a line on what was read to the
 * call's reply. Sync first, so that the world's map is the present one. */
status file_upload_advance(file_upload *self, call *asked, const planned_object *planned, const terrane_field *path,
                           terrane_asset *out);

/* Cancels it, unless it is done. */
void file_upload_end(file_upload *self, call *asked);

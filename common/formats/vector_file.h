/* The features of a vector map, one by one, through OGR. Not for other rooms. */
#pragma once

#include "base/buffer.h"

#include <ogr_api.h>

typedef struct vector_file vector_file;

/* Valid until the next one is read. */
typedef struct vector_feature {
    OGRGeometryH shape;       /* NULL if it has none that can be read */
    OGRSpatialReferenceH crs; /* of its layer; NULL if the file names none */
    uint64_t layer_number;    /* changes with the layer */
    const char *layer_name;
    bool is_trace; /* it was recorded by someone on the move */
    int64_t id;    /* OpenStreetMap's, or 0 */
} vector_feature;

/* `path` is a map, or an archive or a folder of them, and may be hostile. `keys` is NULL-terminated, names the tags
 * that will be asked for, and must outlive the result. */
status vector_file_open(const char *path, const char *const *keys, vector_file **out, fault *why);
void vector_file_close(vector_file *self);

/* STATUS_ENOUGH after the last. Points may be left out. */
status vector_file_next(vector_file *self, vector_feature *out, fault *why);

/* Of the last feature, as UTF-8 without spaces around it; "" if it has none. Valid until the next call. */
const char *vector_file_tag(vector_file *self, const char *key);

/* Whether the last feature's layer has a column of that name. */
bool vector_file_has_column(const vector_file *self, const char *key);

double vector_file_progress(const vector_file *self);

/* Whom the files read so far ask to be credited, or "". */
const char *vector_file_credit(vector_file *self);

/* The file that is being read, as its user knows it. */
const char *vector_file_name(const vector_file *self);

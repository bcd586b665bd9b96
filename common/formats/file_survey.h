/* The files that a source stands for, with archives unpacked: what each is, and where it lies. Not for other rooms. */
#pragma once

#include "formats/archive.h"
#include "formats/file_names.h"
#include "formats/grid_source.h"

typedef enum export_sign { NO_EXPORT, MAYBE_EXPORT, MARKED_EXPORT } export_sign;

typedef struct surveyed_file {
    char *path;
    char *shown;      /* as its user knows it */
    size_t origin;    /* which call of file_survey_add brought it */
    bool is_named;    /* by its user, as against found */
    bool is_unpacked; /* from an archive of which no members were asked for */
    name_parts name;

    const char *passed_over; /* why; "" where that needs no words, and NULL while it counts */

    /* The rest is valid once it has been described. */
    bool is_described, is_placed;
    grid_source facts; /* borrows its name and map, and cannot be read */
    export_sign export;
    int32_t zoom; /* of a web tile, and else -1 */
    int64_t tile[2];
    area box, common_box; /* of its cells, on its own map and on the survey's first */
} surveyed_file;

/* Starts as {0}, with a request. */
typedef struct file_survey {
    elevation_request request;
    surveyed_file *items;
    size_t count, capacity, origins;
    struct {
        struct survey_map *items;
        size_t count, capacity;
    } maps;
    unpacker archives;
} file_survey;

/* Adds paths that elevation_file_find gave. Opens none but archives. */
status file_survey_add(file_survey *self, const path_list *paths, bool are_named, fault *why);
void file_survey_free(file_survey *self);

/* Opens the file, and closes it again. */
status file_survey_describe(file_survey *self, surveyed_file *file, fault *why);

/* For one that could not be described: whether that is because it shows colours. */
bool file_survey_is_colour_picture(const surveyed_file *file);

/* The share of the first file's area that the second covers, after growing by `margin` of its own cells. */
double file_survey_overlap(const surveyed_file *covered, const surveyed_file *other, double margin);

/* Appends one sentence for each reason to pass files over. */
void file_survey_list_passed(const file_survey *self, path_list *out);

/* A grid of samples that can be read a window at a time: a file, a mosaic of files, or either on another map.
 * Not for other rooms. */
#pragma once

#include "formats/elevation_file.h"
#include "terrain/page_key.h"

#include <gdal.h>
#include <math.h>
#include <ogr_srs_api.h>

typedef struct grid_source grid_source;

/* A photograph's samples are those of photo_sample.h. */
typedef enum grid_content { GRID_OF_NUMBERS, GRID_OF_GREYS, GRID_OF_COLORS } grid_content;

/* `window` lies inside the grid. Row 0 is the northern one, and no-data is NaN. */
typedef status grid_reader(grid_source *self, rect window, float *out, fault *why);

/* The first member of each kind's own struct. */
struct grid_source {
    grid_reader *read;
    void (*release)(grid_source *self); /* what the kind owns; optional */
    grid_source *inner;                 /* that it wraps and owns, or NULL */

    char *name;
    const char *format;
    buffer notes; /* what was assumed, in words */
    grid_content content;
    raster_info info;
    double range_low_m, range_high_m;

    bool has_layout;
    double west, north;       /* of the first sample, in the map's units */
    double step_x, step_y;    /* likewise; metres where there is no map */
    OGRSpatialReferenceH crs; /* in degrees or in metres; NULL unless the grid has a place on the globe */

    /* How far x moves with each row, and y with each column. Both are 0 unless the file's grid is turned; its steps may
     * then have any sign. Only warped_source_open ever meets such a grid. */
    double skew_x, skew_y;
};

static inline void grid_source_to_map(const grid_source *self, double column, double row, double out[2]) {
    out[0] = self->west + column * self->step_x + row * self->skew_x;
    out[1] = self->north - row * self->step_y + column * self->skew_y;
}

/* Gives the column, then the row. */
static inline void grid_source_from_map(const grid_source *self, double x, double y, double out[2]) {
    double east = x - self->west, south = self->north - y;
    bool is_turned = self->skew_x != 0 || self->skew_y != 0;
    double cell = self->step_x * self->step_y + self->skew_x * self->skew_y;
    out[0] = is_turned ? (east * self->step_y - south * self->skew_x) / cell : east / self->step_x;
    out[1] = is_turned ? (south * self->step_x + east * self->skew_y) / cell : south / self->step_y;
}

/* Allocates `size` bytes, and starts them as a grid of metres, one metre apart. */
void *grid_source_create(size_t size, const char *name, const char *format, grid_reader *read,
                         void (*release)(grid_source *self));

/* Likewise, but it starts with the name, layout and meaning of `inner`. */
void *grid_source_wrap(size_t size, grid_source *inner, grid_reader *read, void (*release)(grid_source *self));

/* Takes over the layout and meaning of another. */
void grid_source_inherit(grid_source *self, const grid_source *other);

void grid_source_note(grid_source *self, const char *format, ...) PRINTF_LIKE(2);

/* A file's source may add a note while it is read. This takes over those that `self` lacks. */
void grid_source_merge_notes(grid_source *self, const grid_source *inner);

status grid_source_check_size(const char *name, int64_t width, int64_t height, fault *why);
void grid_source_close(grid_source *self);

/* Gives `*out` the source if `result` is success, and closes it otherwise. */
status grid_source_finish(grid_source *self, status result, grid_source **out);

/* By content. STATUS_UNSUPPORTED means that the file is no raster at all. */
status grid_source_open_file(const char *path, const elevation_request *request, grid_source **out, fault *why);

/* The kinds. */
status exr_source_open(const char *path, const elevation_request *request, grid_source **out, fault *why);
status raw_source_open(const char *path, const elevation_request *request, grid_source **out, fault *why);

/* Owns `source`, also on failure. `target` is in metres, or is the map that a turned grid has, or lacks. If
 * `is_trimmed`, it ends at its outermost samples rather than two further on. */
status warped_source_open(grid_source *source, OGRSpatialReferenceH target, bool is_trimmed, grid_source **out,
                          fault *why);

/* True if the two lie on one lattice of one map. `column` and `row` tell where the second starts in the first. */
bool grid_source_aligns(const grid_source *first, const grid_source *second, int64_t *column, int64_t *row);

/* Fails if both have a place on the globe, and no world could hold the two. */
status grid_source_check_near(const grid_source *first, const grid_source *second, fault *why);

/* How much neighbours differ, against how much all samples do: near 0 for terrain, and above 1 for noise. */
double samples_roughness(const float *first, const float *second, size_t count);

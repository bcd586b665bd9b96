/* `export`: streams an area piece by piece into a file, so that its size does not matter to memory. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/geotiff_writer.h"

#include <math.h>

enum {
    PIECE_SPAN_SAMPLES = 1024,        /* of the streamed level: at most 9 x 9 pages are held at a time */
    MAX_PAGES_BEFORE_THINNING = 16384 /* a 16 km square at level 0 */
};

typedef struct export_job {
    call *asked;
    double west, north, step;
    int32_t width, height, piece_side;
    int level;
    geotiff_writer *file;
    float *piece;
    double low, high;
} export_job;

static status read_extent(export_job *self) {
    static const char *const names[] = {"X0", "Y0", "X1", "Y1"};
    call *asked = self->asked;
    double corners[4];
    for (size_t i = 0; i < 4; i++) {
        TRY(call_whole_number(asked, asked->arguments[2 + i], names[i], -WORLD_EXTENT_M, WORLD_EXTENT_M, &corners[i]));
    }
    const char *step = call_option(asked, "step");
    self->step = 1;
    if (step) TRY(call_whole_number(asked, step, "step", 1, WORLD_EXTENT_M, &self->step));
    double span_x = fabs(corners[2] - corners[0]), span_y = fabs(corners[3] - corners[1]);
    if (fmod(span_x, self->step) != 0 || fmod(span_y, self->step) != 0) {
        return FAIL(&asked->why, STATUS_INVALID,
                    "the area is %.0f x %.0f m, which is not a whole number of %.0f m steps", span_x, span_y,
                    self->step);
    }
    self->west = MIN(corners[0], corners[2]);
    self->north = MAX(corners[1], corners[3]);
    self->width = (int32_t)(span_x / self->step) + 1;
    self->height = (int32_t)(span_y / self->step) + 1;
    if (self->width > EXPORT_MAX_SIDE || self->height > EXPORT_MAX_SIDE) {
        return FAIL(&asked->why, STATUS_LIMIT,
                    "that is %d x %d samples, and the limit is %d a side; use a larger step=", self->width,
                    self->height, EXPORT_MAX_SIDE);
    }

    /* Level 0 agrees with `height`. Only a wide area with a wide step is read from a coarser one. */
    for (; self->level + 1 < TERRANE_LEVELS && (2 << self->level) <= self->step; self->level++) {
        double page_m = TERRANE_PAGE_SIDE << self->level;
        if (MAX(span_x / page_m, 1.0) * MAX(span_y / page_m, 1.0) <= MAX_PAGES_BEFORE_THINNING) break;
    }
    self->piece_side = GEOTIFF_BLOCK_SIDE;
    while (self->piece_side > 1 && self->piece_side * self->step > PIECE_SPAN_SAMPLES << self->level) {
        self->piece_side /= 2;
    }
    return STATUS_OK;
}

static status write_piece(export_job *self, int32_t column, int32_t row) {
    terrane_client *client = self->asked->client;
    int32_t width = MIN(self->piece_side, self->width - column), height = MIN(self->piece_side, self->height - row);
    double west = self->west + column * self->step, north = self->north - row * self->step;
    terrane_hold *hold;
    status result = call_fetch(self->asked, self->level, west, north - (height - 1) * self->step,
                               west + (width - 1) * self->step, north, &hold);
    for (int32_t y = 0; y < height && result == STATUS_OK; y++) {
        for (int32_t x = 0; x < width; x++) {
            double z;
            if (terrane_height(client, self->level, west + x * self->step, north - y * self->step, &z) !=
                TERRANE_GROUND) {
                z = NAN;
            }
            self->piece[y * width + x] = (float)z;
            self->low = fmin(self->low, z);
            self->high = fmax(self->high, z);
        }
    }
    terrane_release(client, hold);
    TRY(result);
    return geotiff_writer_put(self->file, column, row, width, height, self->piece, &self->asked->why);
}

static status write_pieces(export_job *self) {
    for (int32_t row = 0; row < self->height; row += self->piece_side) {
        for (int32_t column = 0; column < self->width; column += self->piece_side) TRY(write_piece(self, column, row));
    }
    return STATUS_OK;
}

static status open_file(export_job *self, const char *path) {
    const terrane_client *client = self->asked->client;
    terrane_id ground = terrane_find_object(client, "Ground");
    double origin[2];
    terrane_get_numbers(client, ground, "geoOrigin", origin, 2);
    const char *crs = terrane_get_field(client, ground, "crs", NULL);
    geotiff_desc desc = {path,       self->width,   self->height, self->west + origin[0], self->north + origin[1],
                         self->step, crs ? crs : ""};
    return geotiff_writer_open(&desc, &self->file, &self->asked->why);
}

status command_export(call *self) {
    const char *path = self->arguments[1];
    if (!text_same(self->arguments[0], "heights")) return call_misuse(self);
    if (!text_has_suffix(path, ".tif") && !text_has_suffix(path, ".tiff")) {
        return FAIL(&self->why, STATUS_UNSUPPORTED, "heights are exported as GeoTIFF; end the name %s with .tif", path);
    }
    export_job job = {.asked = self, .low = NAN, .high = NAN};
    TRY(read_extent(&job));
    TRY(call_sync(self));
    TRY(open_file(&job, path));
    job.piece = memory_alloc(GEOTIFF_BLOCK_SIDE * GEOTIFF_BLOCK_SIDE, sizeof *job.piece);
    status result = write_pieces(&job);
    free(job.piece);
    if (result != STATUS_OK) geotiff_writer_abandon(job.file);
    TRY(result);
    TRY(geotiff_writer_finish(job.file, &self->why));

    call_reply_count(self, "width", (uint64_t)job.width);
    call_reply_count(self, "height", (uint64_t)job.height);
    call_reply_metres(self, "min", job.low);
    call_reply_metres(self, "max", job.high);
    call_reply_count(self, "level", (uint64_t)job.level);
    return STATUS_OK;
}

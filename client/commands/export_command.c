/* `export heights` and `export map` stream an area piece by piece, so that its size does not matter to memory. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/height_export.h"

#include <math.h>
#include <string.h>

enum {
    PIECE_MAX_SIDE = 512,
    PIECE_SPAN_SAMPLES = 1024,        /* of the streamed level: at most 9 x 9 pages are held at a time */
    MAX_PAGES_BEFORE_THINNING = 16384 /* a 16 km square at level 0 */
};

typedef struct export_job {
    call *asked;
    double west, north, step;
    int32_t width, height, piece_side;
    int level;
    height_export *file;
    float *piece;
} export_job;

static status read_extent(export_job *self) {
    static const char *const names[] = {"X0", "Y0", "X1", "Y1"};
    call *asked = self->asked;
    double corners[4];
    for (size_t i = 0; i < 4; i++) {
        TRY(call_whole_number(asked, asked->arguments[1 + i], names[i], -WORLD_EXTENT_M, WORLD_EXTENT_M, &corners[i]));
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

    /* Level 0 agrees with `height`. Only a wide area with a wide step is read from a coarser one. */
    for (; self->level + 1 < TERRANE_LEVELS && (2 << self->level) <= self->step; self->level++) {
        double page_m = TERRANE_PAGE_SIDE << self->level;
        if (MAX(span_x / page_m, 1.0) * MAX(span_y / page_m, 1.0) <= MAX_PAGES_BEFORE_THINNING) break;
    }
    self->piece_side = PIECE_MAX_SIDE;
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
        }
    }
    terrane_release(client, hold);
    TRY(result);
    return height_export_put(self->file, (rect){column, row, column + width, row + height}, self->piece,
                             &self->asked->why);
}

static status write_pieces(export_job *self) {
    for (int32_t row = 0; row < self->height; row += self->piece_side) {
        for (int32_t column = 0; column < self->width; column += self->piece_side) TRY(write_piece(self, column, row));
    }
    return STATUS_OK;
}

static status read_range(call *asked, height_export_desc *desc) {
    const char *text = call_option(asked, "range"), *rest = text;
    desc->has_range = text != NULL;
    if (!text) return STATUS_OK;
    if (text_scan_number(&rest, &desc->range[0]) && text_to_number(rest + strspn(rest, " ,"), &desc->range[1]) &&
        desc->range[0] < desc->range[1]) {
        return STATUS_OK;
    }
    return FAIL(&asked->why, STATUS_INVALID, "range is \"%.80s\"; expected \"LOW HIGH\" in metres", text);
}

static status begin_file(export_job *self, bool is_map) {
    const terrane_client *client = self->asked->client;
    terrane_id ground = terrane_find_object(client, "Ground");
    double origin[2];
    terrane_get_numbers(client, ground, "geoOrigin", origin, 2);
    const char *crs = terrane_get_field(client, ground, "crs", NULL);
    height_export_desc desc = {self->asked->arguments[0], self->width, self->height,   self->west + origin[0],
                               self->north + origin[1],   self->step,  crs ? crs : "", .is_map = is_map};
    TRY(read_range(self->asked, &desc));
    return height_export_open(&desc, &self->file, &self->asked->why);
}

static void reply(const export_job *self, const height_export_result *written) {
    call *asked = self->asked;
    call_reply_count(asked, "width", (uint64_t)self->width);
    call_reply_count(asked, "height", (uint64_t)self->height);
    /* The heights have been floats, whose last digits mean nothing. */
    call_reply_metres(asked, "min", round(written->low * 1000) / 1000);
    call_reply_metres(asked, "max", round(written->high * 1000) / 1000);
    call_reply_count(asked, "level", (uint64_t)self->level);
    if (written->has_range)
        json_object_set_new(asked->reply, "range", json_pack("[ff]", written->range[0], written->range[1]));
}

static status export_grid(call *self, bool is_map) {
    export_job job = {.asked = self};
    TRY(read_extent(&job));
    TRY(call_sync(self));
    TRY(begin_file(&job, is_map));
    job.piece = memory_alloc(PIECE_MAX_SIDE * PIECE_MAX_SIDE, sizeof *job.piece);
    height_export_result written;
    status result = write_pieces(&job);
    if (result == STATUS_OK) result = height_export_finish(job.file, &written, &self->why);
    if (result == STATUS_OK) reply(&job, &written);
    free(job.piece);
    height_export_close(job.file);
    return result;
}

status command_export_heights(call *self) {
    return export_grid(self, false);
}

status command_export_map(call *self) {
    return export_grid(self, true);
}

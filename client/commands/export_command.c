/* `export heights` and `export map` stream an area piece by piece, so that its size does not matter to memory. */
#include "commands/export_area.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/height_export.h"

#include <math.h>
#include <string.h>

typedef struct export_job {
    call *asked;
    export_area grid;
    height_export *file;
    float *piece;
} export_job;

static status write_piece(void *context, rect samples, area ground) {
    export_job *self = context;
    const export_area *grid = &self->grid;
    terrane_hold *hold;
    status result = call_fetch(self->asked, grid->level, ground.x0, ground.y0, ground.x1, ground.y1, &hold);
    float *next = self->piece;
    bool shows_holes = height_export_shows_holes(self->file);
    double xs[EXPORT_PIECE_MAX_SIDE] = {0};
    for (int32_t column = samples.x0; column < samples.x1; column++)
        xs[column - samples.x0] = export_area_x(grid, column);
    for (int32_t row = samples.y0; row < samples.y1 && result == STATUS_OK; row++) {
        double y = export_area_y(grid, row);
        for (int32_t i = 0; i < samples.x1 - samples.x0; i++) {
            double z = NAN;
            terrane_ground kind = terrane_height(self->asked->client, grid->level, xs[i], y, &z);
            *next++ = kind == TERRANE_HOLE && shows_holes ? NAN : (float)z;
        }
    }
    terrane_release(self->asked->client, hold);
    TRY(result);
    return height_export_put(self->file, samples, self->piece, &self->asked->why);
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
    height_export_desc desc = {
        self->asked->arguments[0],        self->grid.width, self->grid.height, self->grid.ground.x0 + origin[0],
        self->grid.ground.y1 + origin[1], self->grid.step,  crs ? crs : "",    .is_map = is_map};
    TRY(read_range(self->asked, &desc));
    status result = height_export_open(&desc, &self->file, &self->asked->why);
    int32_t max_side = height_export_max_side(desc.path);
    if (result == STATUS_LIMIT && MAX(desc.width, desc.height) > max_side)
        export_area_suggest_step(&self->grid, max_side, &self->asked->why);
    return result;
}

static void reply(const export_job *self, const height_export_result *written) {
    call *asked = self->asked;
    call_reply_count(asked, "width", (uint64_t)self->grid.width);
    call_reply_count(asked, "height", (uint64_t)self->grid.height);
    /* The heights have been floats, whose last digits mean nothing. */
    call_reply_metres(asked, "min", round(written->low * 1000) / 1000);
    call_reply_metres(asked, "max", round(written->high * 1000) / 1000);
    call_reply_count(asked, "level", (uint64_t)self->grid.level);
    if (written->has_range)
        json_object_set_new(asked->reply, "range", json_pack("[ff]", written->range[0], written->range[1]));
}

static status export_grid(call *self, bool is_map) {
    export_job job = {.asked = self};
    TRY(export_area_read(self, is_map, &job.grid));
    TRY(call_sync(self));
    TRY(begin_file(&job, is_map));
    job.piece = memory_alloc(EXPORT_PIECE_MAX_SIDE * EXPORT_PIECE_MAX_SIDE, sizeof *job.piece);
    height_export_result written;
    status result = export_area_visit(&job.grid, write_piece, &job);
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

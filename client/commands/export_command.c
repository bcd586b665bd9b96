/* `export heights` and `export map` stream an area piece by piece, so that its size does not matter to memory. */
#include "commands/export_area.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/height_export.h"

#include <math.h>
#include <string.h>

typedef struct export_job {
    export_area grid;
    double *xs;
    ground_scan scan;
    height_export *file;
} export_job;

static ground_piece locate_piece(const call *self, rect samples) {
    return export_area_locate(&((export_job *)self->state)->grid, samples);
}

/* The file is written while the ground comes, as far as its format allows. */
static status write_rows(call *self, export_job *job) {
    while (height_export_has_row(job->file)) {
        TRY(call_yield(self));
        TRY(height_export_write_row(job->file, &self->why));
    }
    return STATUS_OK;
}

static status read_run(call *self, rect run) {
    export_job *job = self->state;
    TRY(write_rows(self, job));
    float heights[EXPORT_PIECE_MAX_SIDE];
    bool shows_holes = height_export_shows_holes(job->file);
    double y = export_area_y(&job->grid, run.y0);
    for (int32_t column = run.x0; column < run.x1; column++) {
        double z = NAN;
        terrane_ground kind = terrane_height(self->client, job->grid.level, job->xs[column], y, &z);
        heights[column - run.x0] = kind == TERRANE_HOLE && shows_holes ? NAN : (float)z;
    }
    return height_export_put(job->file, run, heights, &self->why);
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

static status begin_file(call *asked, export_job *self, bool is_map) {
    const terrane_client *client = asked->client;
    terrane_id ground = terrane_find_object(client, "Ground");
    double origin[2];
    terrane_get_numbers(client, ground, "geoOrigin", origin, 2);
    const char *crs = terrane_get_field(client, ground, "crs", NULL);
    height_export_desc desc = {asked->arguments[0],
                               self->grid.width,
                               self->grid.height,
                               self->grid.ground.x0 + origin[0],
                               self->grid.ground.y1 + origin[1],
                               self->grid.step,
                               crs ? crs : "",
                               .is_map = is_map};
    TRY(read_range(asked, &desc));
    status result = height_export_open(&desc, &self->file, &asked->why);
    int32_t max_side = height_export_max_side(desc.path);
    if (result == STATUS_LIMIT && MAX(desc.width, desc.height) > max_side)
        export_area_suggest_step(&self->grid, max_side, &asked->why);
    return result;
}

static void reply(call *asked, const export_job *self, const height_export_result *written) {
    call_reply_count(asked, "width", (uint64_t)self->grid.width);
    call_reply_count(asked, "height", (uint64_t)self->grid.height);
    /* The heights have been floats, whose last digits mean nothing. */
    call_reply_metres(asked, "min", round(written->low * 1000) / 1000);
    call_reply_metres(asked, "max", round(written->high * 1000) / 1000);
    call_reply_count(asked, "level", (uint64_t)self->grid.level);
    if (written->has_range)
        json_object_set_new(asked->reply, "range", json_pack("[ff]", written->range[0], written->range[1]));
}

static status write_file(call *self) {
    export_job *job = self->state;
    height_export_result written;
    TRY(ground_scan_advance(&job->scan, self));
    TRY(write_rows(self, job));
    TRY(height_export_finish(job->file, &written, &self->why));
    reply(self, job, &written);
    return STATUS_OK;
}

static void release(call *self) {
    export_job *job = self->state;
    height_export_close(job->file);
    free(job->xs);
}

static status export_grid(call *self, bool is_map) {
    export_area grid;
    TRY(export_area_read(self, is_map, &grid));
    TRY(call_sync(self));
    export_job *job = call_keep(self, sizeof *job, release);
    *job = (export_job){grid, .scan = {grid.width, grid.height, grid.piece_side, locate_piece, .read_run = read_run}};
    TRY(begin_file(self, job, is_map));
    job->xs = export_area_list_x(&grid);
    return call_then(self, write_file);
}

status command_export_heights(call *self) {
    return export_grid(self, false);
}

status command_export_map(call *self) {
    return export_grid(self, true);
}

/* `export heights` and `export map` stream an area piece by piece, so that its size does not matter to memory. */
#include "commands/export_area.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formats/height_export.h"

#include <math.h>
#include <string.h>

/* From this many samples of the level apart, asking for single heights costs less than their pages. */
enum { SPARSE_STEP_SAMPLES = 16, QUERY_SIDE = 8, QUERIES_IN_FLIGHT = 256 };
_Static_assert(QUERY_SIDE *QUERY_SIDE <= TERRANE_MAX_SAMPLES, "a piece is one query");

typedef struct export_job {
    export_area grid;
    height_export *file;
    bool is_sparse;
    terrane_request queries[QUERIES_IN_FLIGHT]; /* a ring, by the scan's pieces */
} export_job;

/* The file is written while the ground comes, as far as its format allows. */
static status write_rows(call *self, export_job *job) {
    while (height_export_has_row(job->file)) {
        TRY(call_yield(self));
        TRY(height_export_write_row(job->file, &self->why));
    }
    return STATUS_OK;
}

static float to_float(const export_job *job, terrane_ground kind, double height) {
    return kind == TERRANE_HOLE && height_export_shows_holes(job->file) ? NAN : (float)height;
}

static status read_run(ground_scan *scan, call *self, rect run) {
    export_job *job = (export_job *)scan;
    TRY(write_rows(self, job));
    float heights[EXPORT_PIECE_MAX_SIDE];
    double y = export_area_y(&job->grid, run.y0);
    for (int32_t column = run.x0; column < run.x1; column++) {
        double x = job->grid.xs[column], z = NAN;
        terrane_ground kind =
            terrane_fine_height(self->client, export_area_level_at(&job->grid, self->client, x, y), x, y, &z);
        heights[column - run.x0] = to_float(job, kind, z);
    }
    return height_export_put(job->file, run, heights, &self->why);
}

static terrane_request ask_for_piece(call *self, const export_job *job, rect piece) {
    double places[2 * TERRANE_MAX_SAMPLES], *next = places;
    for (int32_t row = piece.y0; row < piece.y1; row++) {
        for (int32_t column = piece.x0; column < piece.x1; column++)
            *next++ = job->grid.xs[column], *next++ = export_area_y(&job->grid, row);
    }
    return terrane_sample_heights(self->client, job->grid.level, places, rect_count(piece), &self->error);
}

static status query_heights(call *self, export_job *job) {
    ground_scan *scan = &job->grid.scan;
    for (size_t count = ground_scan_count(scan); scan->pieces_read < count; scan->pieces_read++) {
        for (; scan->pieces_asked < MIN(count, scan->pieces_read + QUERIES_IN_FLIGHT); scan->pieces_asked++) {
            terrane_request request = ask_for_piece(self, job, ground_scan_piece(scan, scan->pieces_asked));
            if (!request) return FAIL(&self->why, STATUS_INVALID, "%s", self->error.text);
            job->queries[scan->pieces_asked % QUERIES_IN_FLIGHT] = request;
        }
        call_show_progress(self, "exporting", self->arguments[0], (double)scan->pieces_read / (double)count);
        TRY(write_rows(self, job));
        const terrane_result *result =
            terrane_take_result(self->client, job->queries[scan->pieces_read % QUERIES_IN_FLIGHT]);
        rect piece = ground_scan_piece(scan, scan->pieces_read);
        if (!result) return CALL_PENDING;
        if (!result->ok || result->sample_count != rect_count(piece))
            return FAIL(&self->why, STATUS_DENIED, "%s",
                        result->ok ? "the server sent malformed heights" : result->error.text);
        float heights[TERRANE_MAX_SAMPLES];
        for (size_t i = 0; i < result->sample_count; i++)
            heights[i] = to_float(job, result->samples[i].ground, result->samples[i].height);
        TRY(height_export_put(job->file, piece, heights, &self->why));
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

static status begin_file(call *asked, export_job *self, bool is_map) {
    const terrane_client *client = asked->client;
    terrane_id ground = terrane_find_object(client, "Ground");
    double origin[2];
    terrane_get_numbers(client, ground, "geoOrigin", origin, 2);
    const char *crs = terrane_get_field(client, ground, "crs", NULL);
    height_export_desc desc = {asked->arguments[0],
                               self->grid.scan.width,
                               self->grid.scan.height,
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
    call_reply_count(asked, "width", (uint64_t)self->grid.scan.width);
    call_reply_count(asked, "height", (uint64_t)self->grid.scan.height);
    /* The heights have been floats, whose last digits mean nothing. */
    call_reply_metres(asked, "min", round(written->low * 1000) / 1000);
    call_reply_metres(asked, "max", round(written->high * 1000) / 1000);
    call_reply(asked, "level", json_integer(self->grid.level));
    if (written->has_range) call_reply(asked, "range", json_pack("[ff]", written->range[0], written->range[1]));
}

static status write_file(call *self) {
    export_job *job = self->state;
    height_export_result written;
    TRY(job->is_sparse ? query_heights(self, job) : ground_scan_advance(&job->grid.scan, self));
    TRY(write_rows(self, job));
    TRY(height_export_finish(job->file, &written, &self->why));
    reply(self, job, &written);
    return STATUS_OK;
}

static void release(call *self) {
    export_job *job = self->state;
    for (size_t i = 0; i < QUERIES_IN_FLIGHT; i++) terrane_forget(self->client, job->queries[i]);
    height_export_close(job->file);
    free(job->grid.xs);
}

status command_export_grid(call *self) {
    bool is_map = self->spec->variant;
    export_area grid;
    TRY(export_area_read(self, is_map, height_export_max_side(self->arguments[0]), &grid));
    export_job *job = call_keep(self, sizeof *job, release);
    job->grid = grid;
    job->grid.scan.read_run = read_run;
    TRY(begin_file(self, job, is_map));
    job->is_sparse = grid.step >= SPARSE_STEP_SAMPLES << MAX(grid.level, 0);
    if (job->is_sparse) job->grid.scan.piece_side = QUERY_SIDE;
    export_area_begin(&job->grid);
    return call_then(self, write_file);
}

/* `export splat`: the weights of the materials, as pictures for other engines. */
#include "commands/export_area.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/png_writer.h"

#include <math.h>
#include <string.h>

enum { CHANNELS = 4, MAX_MAPS = (MATERIAL_MAX_ID + CHANNELS - 1) / CHANNELS };

typedef struct splat_export {
    export_area grid;
    terrane_splat *band; /* the rows of one row of pieces */
    int32_t rows_read;
    size_t rows_written;                     /* each map's count */
    uint8_t ids[MAX_MAPS][CHANNELS];         /* of each map's channels; 0 for none */
    uint8_t channel_of[MATERIAL_MAX_ID + 1]; /* through all maps, counted from 1 */
    row_writer *maps[MAX_MAPS];
    size_t map_count;
} splat_export;

/* The four strongest, in weights that sum to exactly 255. */
static terrane_splat to_splat(const terrane_share *shares, size_t count) {
    if (count == 1) return (terrane_splat){{shares[0].id}, {255}};
    terrane_splat splat = {{0}, {0}};
    double total = 0, so_far = 0;
    count = MIN(count, (size_t)CHANNELS);
    for (size_t i = 0; i < count; i++) total += shares[i].weight;
    for (size_t i = 0, before = 0; i < count; i++) {
        so_far += shares[i].weight;
        splat.ids[i] = shares[i].id;
        splat.weights[i] = (uint8_t)((size_t)lround(255 * so_far / total) - before);
        before += splat.weights[i];
    }
    return splat;
}

static terrane_splat *band_row(const splat_export *self, size_t row) {
    return self->band + row % (size_t)self->grid.scan.piece_side * (size_t)self->grid.scan.width;
}

static status write_rows(call *asked, splat_export *self) {
    for (; self->rows_written < (size_t)self->rows_read * self->map_count; self->rows_written++) {
        TRY(call_yield(asked));
        size_t picture = self->rows_written % self->map_count;
        const terrane_splat *splats = band_row(self, self->rows_written / self->map_count);
        uint8_t pixels[SPLAT_EXPORT_MAX_SIDE][CHANNELS] = {{0}};
        for (int32_t x = 0; x < self->grid.scan.width; x++) {
            for (int slot = 0; slot < CHANNELS && splats[x].ids[slot]; slot++) {
                size_t channel = self->channel_of[splats[x].ids[slot]] - 1u - picture * CHANNELS;
                if (channel < CHANNELS) pixels[x][channel] = splats[x].weights[slot];
            }
        }
        TRY(self->maps[picture]->put_row(self->maps[picture], pixels, &asked->why));
    }
    return STATUS_OK;
}

static status read_run(ground_scan *scan, call *asked, rect run) {
    splat_export *self = (splat_export *)scan;
    TRY(write_rows(asked, self));
    terrane_splat *splats = band_row(self, (size_t)run.y0);
    double y = export_area_y(&self->grid, run.y0);
    for (int32_t x = run.x0; x < run.x1; x++) {
        terrane_share shares[TERRANE_MAX_SHARES];
        int level = export_area_level_at(&self->grid, asked->client, self->grid.xs[x], y);
        splats[x] =
            to_splat(shares, terrane_fine_materials_on_level(asked->client, level, self->grid.xs[x], y, shares));
    }
    if (run.x1 == self->grid.scan.width) self->rows_read = run.y1;
    return STATUS_OK;
}

/* Every material gets a channel, so that exports of neighbouring areas agree. */
static void assign_channels(const call *asked, splat_export *self) {
    size_t count = 0;
    for (int id = 1; id <= MATERIAL_MAX_ID; id++) {
        terrane_automatic automatic;
        terrane_material each = terrane_get_material(asked->client, (uint8_t)id);
        if (!(each.object || each.is_built_in) || terrane_get_automatic(asked->client, (uint8_t)id, &automatic))
            continue;
        self->ids[count / CHANNELS][count % CHANNELS] = (uint8_t)id;
        self->channel_of[id] = (uint8_t)++count;
    }
    self->map_count = MAX((count + CHANNELS - 1) / CHANNELS, (size_t)1);
}

static status open_map(call *asked, splat_export *self, size_t picture) {
    const char *first = asked->arguments[0], *draft = NULL;
    size_t stem = strlen(first) - strlen(".png");
    SCOPED(buffer) path = {0};
    buffer_append(&path, first, stem);
    if (picture) buffer_print(&path, "_%zu", picture);
    buffer_print(&path, "%s", first + stem);
    TRY(export_bundle_add(&asked->files, buffer_text(&path), &draft, &asked->why));
    return png_writer_open(draft, &(png_desc){self->grid.scan.width, self->grid.scan.height, .has_alpha = true},
                           &self->maps[picture], &asked->why);
}

static json_t *describe_map(call *asked, const splat_export *self, size_t picture) {
    SCOPED_MEMORY char *path = memory_copy_text(asked->files.paths.items[picture]);
    text_make_printable(path);
    buffer_print(&asked->text, "%s:", path);
    json_t *names = json_array();
    for (int channel = 0; channel < CHANNELS && self->ids[picture][channel]; channel++) {
        terrane_material each = terrane_get_material(asked->client, self->ids[picture][channel]);
        json_array_append_new(names, json_string(each.name));
        buffer_print(&asked->text, " %s", each.name);
    }
    buffer_print(&asked->text, "\n");
    return json_pack("{ssso}", "file", path, "materials", names);
}

static status write_maps(call *asked) {
    splat_export *self = asked->state;
    TRY(ground_scan_advance(&self->grid.scan, asked));
    TRY(write_rows(asked, self));
    json_t *maps = json_array();
    for (size_t picture = 0; picture < self->map_count; picture++) {
        row_writer_close(&self->maps[picture]);
        json_array_append_new(maps, describe_map(asked, self, picture));
    }
    call_reply_count(asked, "width", (uint64_t)self->grid.scan.width);
    call_reply_count(asked, "height", (uint64_t)self->grid.scan.height);
    call_reply(asked, "maps", maps);
    return STATUS_OK;
}

static void release(call *asked) {
    splat_export *self = asked->state;
    for (size_t picture = 0; picture < self->map_count; picture++) row_writer_close(&self->maps[picture]);
    free(self->band), free(self->grid.xs);
}

status command_export_splat(call *self) {
    if (!text_has_suffix(self->arguments[0], ".png")) {
        return FAIL(&self->why, STATUS_UNSUPPORTED, "splatmaps are PNG; end the name %s with .png", self->arguments[0]);
    }
    export_area grid;
    TRY(export_area_read(self, false, SPLAT_EXPORT_MAX_SIDE, &grid));
    if (MAX(grid.scan.width, grid.scan.height) > SPLAT_EXPORT_MAX_SIDE) {
        fault_write(&self->why, "that is %d x %d pixels, and a splatmap has at most %d a side; give a larger step=",
                    grid.scan.width, grid.scan.height, SPLAT_EXPORT_MAX_SIDE);
        export_area_suggest_step(&grid, SPLAT_EXPORT_MAX_SIDE, &self->why);
        return STATUS_LIMIT;
    }
    splat_export *job = call_keep(self, sizeof *job, release);
    grid.has_surface = true;
    grid.scan.read_run = read_run;
    export_area_begin(&grid);
    job->grid = grid;
    job->band =
        memory_alloc((size_t)grid.scan.width * (size_t)MIN(grid.scan.piece_side, grid.scan.height), sizeof *job->band);
    assign_channels(self, job);
    for (size_t picture = 0; picture < job->map_count; picture++) TRY(open_map(self, job, picture));
    return call_then(self, write_maps);
}

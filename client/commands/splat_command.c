/* `export splat`: the weights of the materials, as pictures for other engines. */
#include "commands/export_area.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "commands/export_bundle.h"
#include "commands/surface_fetch.h"
#include "formats/png_writer.h"

#include <math.h>
#include <string.h>

enum { CHANNELS = 4, MAX_MAPS = (MATERIAL_MAX_ID + CHANNELS - 1) / CHANNELS };

typedef struct splat_export {
    call *asked;
    export_area grid;
    terrane_splat *samples;          /* the north row first */
    uint8_t ids[MAX_MAPS][CHANNELS]; /* of each map's channels; 0 for none */
    size_t map_count, map;
    export_bundle files;
} splat_export;

/* The four strongest, in weights that sum to exactly 255. */
static terrane_splat to_splat(const terrane_share *shares, size_t count) {
    terrane_splat splat = {{0}, {0}};
    double total = 0, so_far = 0;
    count = MIN(count, (size_t)CHANNELS);
    for (size_t i = 0; i < count; i++) total += shares[i].weight;
    for (size_t i = 0; i < count; i++) {
        long before = lround(255 * so_far / total);
        so_far += shares[i].weight;
        splat.ids[i] = shares[i].id;
        splat.weights[i] = (uint8_t)(lround(255 * so_far / total) - before);
    }
    return splat;
}

static status gather_piece(void *context, rect samples, area ground) {
    splat_export *self = context;
    const export_area *grid = &self->grid;
    terrane_hold *hold;
    status result = surface_fetch(self->asked, grid->level, ground, &hold);
    for (int32_t y = samples.y0; y < samples.y1 && result == STATUS_OK; y++) {
        for (int32_t x = samples.x0; x < samples.x1; x++) {
            terrane_share shares[TERRANE_MAX_SHARES];
            size_t count = terrane_materials_on_level(self->asked->client, grid->level, export_area_x(grid, x),
                                                      export_area_y(grid, y), shares);
            self->samples[(size_t)y * (size_t)grid->width + (size_t)x] = to_splat(shares, count);
        }
    }
    terrane_release(self->asked->client, hold);
    return result;
}

/* Every material gets a channel, so that exports of neighbouring areas agree. */
static void assign_channels(splat_export *self) {
    size_t count = 0;
    for (int id = 1; id <= MATERIAL_MAX_ID; id++) {
        terrane_automatic automatic;
        if (!terrane_get_material(self->asked->client, (uint8_t)id).object ||
            terrane_get_automatic(self->asked->client, (uint8_t)id, &automatic))
            continue;
        self->ids[count / CHANNELS][count % CHANNELS] = (uint8_t)id;
        count++;
    }
    self->map_count = MAX((count + CHANNELS - 1) / CHANNELS, (size_t)1);
}

static status fill_row(void *context, int32_t row, void *out, fault *why) {
    (void)why;
    const splat_export *self = context;
    const terrane_splat *splat = self->samples + (size_t)row * (size_t)self->grid.width;
    uint8_t(*pixel)[CHANNELS] = memset(out, 0, (size_t)self->grid.width * CHANNELS);
    for (int32_t x = 0; x < self->grid.width; x++, splat++, pixel++) {
        for (int slot = 0; slot < CHANNELS; slot++) {
            const uint8_t *ids = self->ids[self->map], *channel = memchr(ids, splat->ids[slot], CHANNELS);
            if (channel && splat->weights[slot]) (*pixel)[channel - ids] = splat->weights[slot];
        }
    }
    return STATUS_OK;
}

static status write_map(splat_export *self) {
    const char *first = self->asked->arguments[0], *draft = NULL;
    size_t stem = strlen(first) - strlen(".png");
    buffer path = {0};
    buffer_append(&path, first, stem);
    if (self->map) buffer_print(&path, "_%zu", self->map);
    buffer_print(&path, "%s", first + stem);
    status result = export_bundle_add(&self->files, buffer_text(&path), &draft, &self->asked->why);
    buffer_free(&path);
    TRY(result);
    png_desc desc = {self->grid.width, self->grid.height, .fill_row = fill_row, .context = self, .has_alpha = true};
    return png_write_draft(draft, &desc, &self->asked->why);
}

static json_t *describe_map(const splat_export *self) {
    call *asked = self->asked;
    char *path = memory_copy_text(self->files.paths.items[self->map]);
    text_make_printable(path);
    buffer_print(&asked->text, "%s:", path);
    json_t *names = json_array();
    for (int channel = 0; channel < CHANNELS && self->ids[self->map][channel]; channel++) {
        terrane_material each = terrane_get_material(asked->client, self->ids[self->map][channel]);
        text_make_printable(each.name);
        json_array_append_new(names, json_string(each.name));
        buffer_print(&asked->text, " %s", each.name);
    }
    buffer_print(&asked->text, "\n");
    json_t *described = json_pack("{ssso}", "file", path, "materials", names);
    free(path);
    return described;
}

static status write_maps(splat_export *self) {
    TRY(export_area_visit(&self->grid, gather_piece, self));
    assign_channels(self);
    for (self->map = 0; self->map < self->map_count; self->map++) TRY(write_map(self));

    json_t *maps = json_array();
    for (self->map = 0; self->map < self->map_count; self->map++) json_array_append_new(maps, describe_map(self));
    call_reply_count(self->asked, "width", (uint64_t)self->grid.width);
    call_reply_count(self->asked, "height", (uint64_t)self->grid.height);
    json_object_set_new(self->asked->reply, "maps", maps);
    return STATUS_OK;
}

status command_export_splat(call *self) {
    splat_export job = {.asked = self};
    const export_area *grid = &job.grid;
    if (!text_has_suffix(self->arguments[0], ".png")) {
        return FAIL(&self->why, STATUS_UNSUPPORTED, "splatmaps are PNG; end the name %s with .png", self->arguments[0]);
    }
    TRY(export_area_read(self, false, &job.grid));
    if (MAX(grid->width, grid->height) > SPLAT_EXPORT_MAX_SIDE) {
        fault_write(&self->why,
                    "that is %d x %d pixels, and a splatmap has at most %d a side; give a larger step=", grid->width,
                    grid->height, SPLAT_EXPORT_MAX_SIDE);
        export_area_suggest_step(grid, SPLAT_EXPORT_MAX_SIDE, &self->why);
        return STATUS_LIMIT;
    }
    job.samples = memory_alloc((size_t)grid->width * (size_t)grid->height, sizeof *job.samples);
    status result = export_bundle_finish(&job.files, write_maps(&job), &self->why);
    free(job.samples);
    return result;
}

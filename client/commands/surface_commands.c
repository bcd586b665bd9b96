/* Commands about what the ground is made of. */
#include "commands/export_area.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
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
    buffer paths[MAX_MAPS];
    char *drafts[MAX_MAPS];
} splat_export;

static double within_world(double metres) {
    return clamp(metres, -WORLD_EXTENT_M, WORLD_EXTENT_M);
}

/* Like call_fetch, with all that terrane_materials_on_level needs. Release the hold, also after a failure. */
static status fetch_surface(call *self, int level, double x0, double y0, double x1, double y1, terrane_hold **out) {
    double margin = 2 << level;
    terrane_error error;
    *out = terrane_hold_surface(self->client, level, within_world(x0 - margin), within_world(y0 - margin),
                                within_world(x1 + margin), within_world(y1 + margin), &error);
    if (!*out) return FAIL(&self->why, STATUS_INVALID, "%s", error.text);
    /* The sync may bring the world's first painted stamp, and with it pages that did not exist. */
    for (bool is_synced = false;; is_synced = true) {
        while (!terrane_hold_is_ready(self->client, *out)) TRY(call_pump(self));
        if (is_synced) return STATUS_OK;
        TRY(call_sync(self));
    }
}

status command_material(call *self) {
    double x, y;
    TRY(call_place(self, 0, &x, &y));
    terrane_hold *hold;
    terrane_share shares[TERRANE_MAX_SHARES];
    status result = fetch_surface(self, 0, x, y, x, y, &hold);
    size_t count = result == STATUS_OK ? terrane_materials_at(self->client, x, y, shares) : 0;
    terrane_release(self->client, hold);
    TRY(result);
    json_t *listed = json_array();
    for (size_t i = 0; i < count; i++) {
        terrane_material each = terrane_get_material(self->client, shares[i].id);
        text_make_printable(each.name);
        double weight = round(shares[i].weight * 1e4) / 1e4;
        json_array_append_new(listed, json_pack("{sssf}", "name", each.name, "weight", weight));
        buffer_print(&self->text, "%s %.3f\n", each.name, weight);
    }
    json_object_set_new(self->reply, "materials", listed);
    return STATUS_OK;
}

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

static status gather_piece(splat_export *self, int32_t column, int32_t row) {
    const export_area *grid = &self->grid;
    int32_t width = MIN(grid->piece_side, grid->width - column), height = MIN(grid->piece_side, grid->height - row);
    double west = grid->west + column * grid->step, north = grid->north - row * grid->step;
    terrane_hold *hold;
    status result = fetch_surface(self->asked, grid->level, west, north - (height - 1) * grid->step,
                                  west + (width - 1) * grid->step, north, &hold);
    for (int32_t y = 0; y < height && result == STATUS_OK; y++) {
        for (int32_t x = 0; x < width; x++) {
            terrane_share shares[TERRANE_MAX_SHARES];
            size_t count = terrane_materials_on_level(self->asked->client, grid->level, west + x * grid->step,
                                                      north - y * grid->step, shares);
            self->samples[(size_t)(row + y) * (size_t)grid->width + (size_t)(column + x)] = to_splat(shares, count);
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

/* None takes its name until all are written. */
static status write_maps(splat_export *self) {
    const char *path = self->asked->arguments[0];
    fault *why = &self->asked->why;
    png_desc desc = {self->grid.width, self->grid.height, .fill_row = fill_row, .context = self, .has_alpha = true};
    for (self->map = 0; self->map < self->map_count; self->map++) {
        buffer *own = &self->paths[self->map];
        size_t stem = strlen(path) - strlen(".png");
        if (self->map)
            buffer_print(own, "%.*s_%zu%s", (int)stem, path, self->map, path + stem);
        else
            buffer_print(own, "%s", path);
        TRY(file_create_draft(buffer_text(own), FILE_REPLACE, &self->drafts[self->map], why));
        TRY(png_write_draft(self->drafts[self->map], &desc, why));
    }
    for (size_t i = 0; i < self->map_count; i++) {
        TRY(file_publish(self->drafts[i], buffer_text(&self->paths[i]), FILE_REPLACE, why));
    }
    return STATUS_OK;
}

static void reply_with_maps(splat_export *self) {
    call *asked = self->asked;
    json_t *maps = json_array();
    for (size_t i = 0; i < self->map_count; i++) {
        json_t *names = json_array();
        text_make_printable(buffer_text(&self->paths[i]));
        buffer_print(&asked->text, "%s:", buffer_text(&self->paths[i]));
        for (int channel = 0; channel < CHANNELS && self->ids[i][channel]; channel++) {
            terrane_material each = terrane_get_material(asked->client, self->ids[i][channel]);
            text_make_printable(each.name);
            json_array_append_new(names, json_string(each.name));
            buffer_print(&asked->text, " %s", each.name);
        }
        buffer_print(&asked->text, "\n");
        json_array_append_new(maps, json_pack("{ssso}", "file", buffer_text(&self->paths[i]), "materials", names));
    }
    call_reply_count(asked, "width", (uint64_t)self->grid.width);
    call_reply_count(asked, "height", (uint64_t)self->grid.height);
    json_object_set_new(asked->reply, "maps", maps);
}

status command_export_splat(call *self) {
    splat_export job = {.asked = self};
    const export_area *grid = &job.grid;
    if (!text_has_suffix(self->arguments[0], ".png")) {
        return FAIL(&self->why, STATUS_UNSUPPORTED, "splatmaps are PNG; end the name %s with .png", self->arguments[0]);
    }
    TRY(export_area_read(self, &job.grid));
    if (MAX(grid->width, grid->height) > SPLAT_EXPORT_MAX_SIDE) {
        return FAIL(&self->why, STATUS_LIMIT,
                    "that is %d x %d pixels, and a splatmap has at most %d a side; give a larger step=", grid->width,
                    grid->height, SPLAT_EXPORT_MAX_SIDE);
    }
    job.samples = memory_alloc((size_t)grid->width * (size_t)grid->height, sizeof *job.samples);
    status result = STATUS_OK;
    for (int32_t row = 0; row < grid->height; row += grid->piece_side) {
        for (int32_t column = 0; column < grid->width && result == STATUS_OK; column += grid->piece_side) {
            result = gather_piece(&job, column, row);
        }
    }
    assign_channels(&job);
    if (result == STATUS_OK) result = write_maps(&job);
    if (result == STATUS_OK) reply_with_maps(&job);
    for (size_t i = 0; i < job.map_count; i++) {
        if (job.drafts[i] && result != STATUS_OK) file_remove(job.drafts[i]);
        free(job.drafts[i]);
        buffer_free(&job.paths[i]);
    }
    free(job.samples);
    return result;
}

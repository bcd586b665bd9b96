/* `color`. */
#include "commands/command.h"

#include "base/numbers.h"
#include "terrain/page_cells.h"
#include "terrain/photo_spline.h"

#include <math.h>

typedef struct color_query {
    double x, y;
    int photo_level;
    terrane_hold *holds[2];
} color_query;

typedef const terrane_surface_page *page_finder(const terrane_client *client, int level, int32_t x, int32_t y);

static bool read_sample(const call *self, page_finder *find, int level, int32_t x, int32_t y, double out[4]) {
    const terrane_surface_page *page =
        find(self->client, level, (int32_t)floor_divide(x, PAGE_SIDE), (int32_t)floor_divide(y, PAGE_SIDE));
    if (!page) return false;
    const terrane_color *samples = page->samples;
    terrane_color own = samples ? samples[floor_remainder(y, PAGE_SIDE) * PAGE_SIDE + floor_remainder(x, PAGE_SIDE)]
                                : (terrane_color){0};
    out[3] = own.strength / 255.0;
    out[0] = own.red * out[3], out[1] = own.green * out[3], out[2] = own.blue * out[3];
    return true;
}

/* Lays a kind of page over `sums`, which are colours times their strength, and then that. The first sample lies
 * `offset` of a cell past its page's corner. */
static bool lay_pages(const call *self, page_finder *find, int level, double offset, double sums[4]) {
    const color_query *query = self->state;
    double u, v, own[4] = {0}, sample[4];
    int32_t west = cell_holding(query->x / page_spacing_m(level) - offset, &u),
            south = cell_holding(query->y / page_spacing_m(level) - offset, &v);
    for (int corner = 0; corner < 4; corner++) {
        double weight = (corner & 1 ? u : 1 - u) * (corner & 2 ? v : 1 - v);
        int32_t x = west + corner % 2, y = south + corner / 2;
        if (weight == 0 || !page_place_is_in_world(x * page_spacing_m(level), y * page_spacing_m(level))) continue;
        if (!read_sample(self, find, level, x, y, sample)) return false;
        for (int i = 0; i < 4; i++) own[i] += weight * sample[i];
    }
    for (int i = 0; i < 4; i++) sums[i] = own[i] + sums[i] * (1 - own[3]);
    return true;
}

/* Where the photograph is all around, its colour is read as sharply as it was composed. */
static void sharpen(const call *self, double sums[4]) {
    const color_query *query = self->state;
    double u, v, spacing = page_spacing_m(query->photo_level), sharp[3] = {0}, sample[4];
    int32_t west = cell_holding(query->x / spacing - 0.5, &u), south = cell_holding(query->y / spacing - 0.5, &v);
    for (int32_t y = 1 - PHOTO_SPLINE_REACH; y <= PHOTO_SPLINE_REACH; y++) {
        for (int32_t x = 1 - PHOTO_SPLINE_REACH; x <= PHOTO_SPLINE_REACH; x++) {
            if (!read_sample(self, terrane_find_photo, query->photo_level, west + x, south + y, sample) ||
                sample[3] == 0)
                return;
            double weight = photo_spline_weight(x - u) * photo_spline_weight(y - v) / sample[3];
            for (int i = 0; i < 3; i++) sharp[i] += weight * sample[i];
        }
    }
    for (int i = 0; i < 3; i++) sums[i] = clamp(sharp[i], 0, UINT8_MAX) * sums[3];
}

static status reply(call *self) {
    const color_query *query = self->state;
    double sums[4] = {0}, on_road[4] = {0}, road = terrane_ribbon_share(self->client, query->x, query->y);
    bool is_here = lay_pages(self, terrane_find_photo, query->photo_level, 0.5, sums);
    sharpen(self, sums);
    if (!is_here || !lay_pages(self, terrane_find_fine_colors, terrane_finest_level(self->client), 0, sums) ||
        (road > 0 && !lay_pages(self, terrane_find_brushed_colors, terrane_finest_level(self->client), 0, on_road)))
        return FAIL(&self->why, STATUS_NETWORK, "the world changed while its pages came; try again");
    for (int i = 0; i < 2; i++) {
        const char *damage = terrane_hold_damage(self->client, query->holds[i]);
        if (damage) call_note(self, "%s", damage);
    }
    for (int i = 0; i < 4; i++) sums[i] += road * (on_road[i] - sums[i]);
    int rgb[3];
    for (int i = 0; i < 3; i++) rgb[i] = sums[3] > 0 ? round_to_int32(sums[i] / sums[3]) : 0;
    call_reply(self, "color", json_pack("[iii]", rgb[0], rgb[1], rgb[2]));
    call_reply(self, "strength", json_real(round(sums[3] * 1e3) / 1e3));
    buffer_print(&self->text, "%d %d %d %.3f\n", rgb[0], rgb[1], rgb[2], sums[3]);
    return STATUS_OK;
}

static status await_pages(call *self) {
    const color_query *query = self->state;
    if (!terrane_hold_is_ready(self->client, query->holds[0]) || !terrane_hold_is_ready(self->client, query->holds[1]))
        return CALL_PENDING;
    return call_ask(self, terrane_sync(self->client, &self->error), reply);
}

static void release(call *self) {
    const color_query *query = self->state;
    for (int i = 0; i < 2; i++) terrane_release(self->client, query->holds[i]);
}

status command_color(call *self) {
    double x, y;
    TRY(call_place(self, 0, &x, &y));
    TRY(call_sync(self));
    color_query *query = call_keep(self, sizeof *query, release);
    /* Level 0 blurs a photograph's edge by up to 1.5 m, so a finer level has to answer that far out. */
    *query = (color_query){x, y, .photo_level = MIN(terrane_photo_level(self->client, x - 2, y - 2, x + 2, y + 2), 0)};
    double reach_m = page_spacing_m(query->photo_level); /* with the margin of a hold, that of the spline */
    query->holds[0] =
        terrane_hold_photo(self->client, query->photo_level, WITHIN_WORLD(x - reach_m), WITHIN_WORLD(y - reach_m),
                           WITHIN_WORLD(x + reach_m), WITHIN_WORLD(y + reach_m), &self->error);
    query->holds[1] =
        terrane_hold_fine_surface(self->client, terrane_finest_level(self->client), x, y, x, y, &self->error);
    if (!query->holds[0] || !query->holds[1]) return FAIL(&self->why, STATUS_LIMIT, "%s", self->error.text);
    return call_then(self, await_pages);
}

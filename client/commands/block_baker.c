#include "commands/block_baker.h"

#include "base/numbers.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PIECE_SPAN_SAMPLES = 1024 }; /* of the finest level */

/* A weaker second material is the rim of a neighbouring sample's, not a blend that someone made. */
#define NOTABLE_SHARE 0.1

raster_name block_material_name(const terrane_client *client, uint8_t id) {
    terrane_material material = terrane_get_material(client, id);
    const char *internal = material.cell < 0 ? terrane_get_field(client, material.object, "internalName", NULL) : NULL;
    raster_name name;
    snprintf(name.text, sizeof name.text, "%s", internal && *internal ? internal : material.name);
    text_make_printable(name.text);
    return name;
}

/* From the block's own metres. */
static void to_world(const baked_block *block, double across, double along, double *x, double *y) {
    *x = block->x_m + across * block->cosine - along * block->sine;
    *y = block->y_m + across * block->sine + along * block->cosine;
}

/* The box around a part of the world, in the block's own metres. */
static area to_block(const baked_block *block, area ground) {
    area own = AREA_NONE;
    for (int corner = 0; corner < 4; corner++) {
        double east = (corner & 1 ? ground.x1 : ground.x0) - block->x_m,
               north = (corner & 2 ? ground.y1 : ground.y0) - block->y_m;
        double across = east * block->cosine + north * block->sine, along = north * block->cosine - east * block->sine;
        own = area_including(own, across, along);
    }
    return own;
}

static area outline_of(const baked_block *block) {
    return (area){0, 0, block->content.side * block->square_m, block->content.side * block->square_m};
}

/* The world's triangle there must have all its corners on this block. */
static bool is_own(const block_baker *self, double x, double y) {
    area cell = {floor(x), floor(y), ceil(x), ceil(y)}, corners = to_block(self->block, cell),
         own = outline_of(self->block);
    bool is_inside = corners.x0 >= own.x0 && corners.y0 >= own.y0 && corners.x1 <= own.x1 && corners.y1 <= own.y1;
    for (size_t i = 0; i < self->later_count; i++)
        is_inside &= !area_overlaps(to_block(&self->later[i], cell), outline_of(&self->later[i]));
    return is_inside;
}

static uint8_t find_place(block_baker *self, uint8_t id) {
    if (self->place_of[id] == INDEX_NONE && self->name_count < INDEX_NONE) {
        buffer_print(&self->block->content.names, "%s\n", block_material_name(self->client, id).text);
        self->id_at[self->name_count] = id;
        self->place_of[id] = (uint8_t)self->name_count++;
    }
    self->block->unnamed_samples += self->place_of[id] == INDEX_NONE;
    return self->place_of[id] == INDEX_NONE ? 0 : self->place_of[id];
}

static double piece_span_m(const block_baker *self) {
    return PIECE_SPAN_SAMPLES * page_spacing_m(self->detail_level);
}

static ground_piece piece_of(const block_baker *self, area ground) {
    return (ground_piece){ground, .detail_level = self->detail_level, .has_surface = true};
}

static int level_at(const block_baker *self, double x, double y) {
    ground_piece piece = piece_of(self, area_at(x, y));
    return ground_fetch_level_at(self->client, &piece, x, y);
}

static void bake_sample(block_baker *self, int32_t column, int32_t row) {
    baked_block *block = self->block;
    const terrane_client *client = self->client;
    size_t at = (size_t)row * (size_t)block->content.side + (size_t)column;
    double x, y, z, middle_x, middle_y;
    to_world(block, column * block->square_m, row * block->square_m, &x, &y);
    to_world(block, (column + 0.5) * block->square_m, (row + 0.5) * block->square_m, &middle_x, &middle_y);
    if (!is_own(self, x, y) || terrane_fine_height(client, level_at(self, x, y), x, y, &z) < TERRANE_GROUND) return;
    double code = round((z - block->z_m) * TORQUE_CODES_PER_METRE);
    block->clamped_samples += code < 0 || code > UINT16_MAX;
    block->content.heights[at] = (uint16_t)clamp(code, 0, UINT16_MAX);

    terrane_ground middle =
        is_own(self, middle_x, middle_y)
            ? terrane_fine_height(client, level_at(self, middle_x, middle_y), middle_x, middle_y, &z)
            : TERRANE_NOT_HERE_YET;
    if (middle >= TERRANE_GROUND) block->content.holes[at] = middle == TERRANE_HOLE;
    terrane_share shares[TERRANE_MAX_SHARES];
    unsigned drawn_by_torque = 1 << TERRANE_RIBBON_DECAL;
    size_t count = block->content.holes[at]
                       ? 0
                       : terrane_materials_without(client, drawn_by_torque, level_at(self, x, y), x, y, shares);
    block->blended_samples += count > 1 && shares[1].weight > NOTABLE_SHARE;
    if (count && self->id_at[block->content.indices[at]] != shares[0].id)
        block->content.indices[at] = find_place(self, shares[0].id);
}

static status bake_run(ground_scan *scan, call *asked, rect run) {
    (void)asked;
    for (int32_t column = run.x0; column < run.x1; column++) bake_sample((block_baker *)scan, column, run.y0);
    return STATUS_OK;
}

static ground_piece locate(const ground_scan *scan, rect piece) {
    const block_baker *self = (const block_baker *)scan;
    const baked_block *block = self->block;
    double reach = MIN(block->square_m / 2, piece_span_m(self));
    area ground = AREA_NONE;
    for (int corner = 0; corner < 4; corner++) {
        double x, y;
        to_world(block, corner & 1 ? (piece.x1 - 1) * block->square_m + reach : piece.x0 * block->square_m,
                 corner & 2 ? (piece.y1 - 1) * block->square_m + reach : piece.y0 * block->square_m, &x, &y);
        ground = area_including(ground, x, y);
    }
    return piece_of(self, ground);
}

block_baker block_baker_begin(const terrane_client *client, baked_block *block, const baked_block *later,
                              size_t later_count) {
    block_baker job = {
        .client = client, block, later, .later_count = later_count, .detail_level = terrane_finest_level(client)};
    memset(job.place_of, INDEX_NONE, sizeof job.place_of);
    raster_name name;
    for (const char *rest = buffer_text(&block->content.names);
         job.name_count < INDEX_NONE && raster_next_name(&rest, &name); job.name_count++) {
        uint8_t id = job.id_at[job.name_count] = terrane_find_material(client, name.text);
        if (job.place_of[id] == INDEX_NONE) job.place_of[id] = (uint8_t)job.name_count;
    }
    int32_t side = block->content.side;
    job.scan = (ground_scan){side, side, (int32_t)clamp(piece_span_m(&job) / block->square_m, 1, side), locate,
                             .read_run = bake_run};
    block->content.is_version_3 = false;
    return job;
}

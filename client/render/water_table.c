#include "render/water_table.h"

#include "base/bounds.h"
#include "base/numbers.h"
#include "render/fields.h"
#include "terrain/page_key.h"

#include <math.h>
#include <string.h>

/* shaders/waters.glsl repeats these. The table has the tiles, the looks, each tile's list, and then the pools. */
enum { TABLE_WIDTH = 1024, TILES_ACROSS = 16, MAX_POOLS_PER_TILE = 1024, TILE_COUNT = TILES_ACROSS * TILES_ACROSS };

#define NEAREST_CLIP_M 0.01

typedef struct table_texel {
    union {
        uint32_t whole[4];
        float real[4];
    };
} table_texel;

typedef struct drawn_pool {
    water_look look;
    double centre[3], depth_m; /* of the surface, and below it */
    double axes[2][2], half_m[2];

    /* Of one frame. */
    double distance_m;
    rect tiles;
} drawn_pool;

void water_table_create(water_table *self, gpu *device) {
    self->texture = gpu_add_texture(device, (texture_format){GL_TEXTURE_2D, .filter = GL_NEAREST, GL_CLAMP_TO_EDGE});
}

void water_table_destroy(water_table *self) {
    free(self->pools.items);
    free(self->looks.items);
    free(self->texels.items);
}

/* Torque levels that colour their water by a texture leave it white here, or for a river grey. */
water_look water_table_read_look(const terrane_client *client, terrane_id id, const char *field) {
    water_look read = {.id = id};
    float *out = read.color;
    fields_color(client, id, field, COLOR_BRIGHTEST_PAINT, out);
    float palest =
        fields_class_is(client, id, "River") && fields_has_text(client, id, "depthGradientTex") ? 0.2f : 0.7f;
    if (MIN(MIN(out[0], out[1]), out[2]) > palest) memcpy(out, (float[]){0.015f, 0.16f, 0.26f}, 3 * sizeof *out);
    double murk = 2.5 - 2 * clamp(fields_number(client, id, "clarity"), 0, 1);
    out[3] = (float)clamp(murk * fields_number(client, id, "waterFogDensity"), 0.01, 1.5);
    return read;
}

static void read_block(const terrane_client *client, terrane_id id, drawn_pool *out) {
    float size[3], rotation[4];
    fields_numbers(client, id, "scale", size, 3);
    fields_numbers(client, id, "rotation", rotation, 4);
    /* Water stays level, and turns by the upright share of its axis, as it does for swimmers. */
    double sine, cosine, length = hypotf(hypotf(rotation[0], rotation[1]), rotation[2]);
    sin_cos_degrees(length > 0 ? rotation[2] / length * rotation[3] : 0, &sine, &cosine);
    memcpy(out->axes, (double[]){cosine, -sine, sine, cosine}, sizeof out->axes);
    for (int i = 0; i < 2; i++) out->half_m[i] = MAX(size[i], 0.01f) / 2;
    /* Torque3D's block is centred on its surface, so only its lower half holds water. */
    if (size[2] > 0) out->depth_m = terrane_field_is_given(client, id, "surfaceTexture") ? size[2] : size[2] / 2;
}

static void read_pool(water_table *self, const terrane_client *client, terrane_id id, bool is_block) {
    drawn_pool read = {water_table_read_look(client, id, "baseColor"), .depth_m = INFINITY,
                       .half_m = {INFINITY, INFINITY}};
    terrane_get_numbers(client, id, is_block ? "surface" : "position", read.centre, 3);
    if (is_block) read_block(client, id, &read);
    ARRAY_PUSH(&self->pools, read);
}

/* A map brings thousands of rivers that all look alike. */
static void read_paged(water_table *self, const terrane_client *client, terrane_id id, water_look *usual) {
    if (!usual || terrane_field_is_given(client, id, "baseColor") || terrane_field_is_given(client, id, "clarity") ||
        terrane_field_is_given(client, id, "waterFogDensity"))
        ARRAY_PUSH(&self->looks, water_table_read_look(client, id, "baseColor"));
    else if (!usual->id)
        *usual = water_table_read_look(client, id, "baseColor");
}

static int compare_ids(const void *a, const void *b) {
    const water_look *first = a, *second = b;
    return (first->id > second->id) - (first->id < second->id);
}

static void read_objects(water_table *self, const terrane_client *client) {
    self->pools.count = self->looks.count = 0;
    self->usual[0].id = self->usual[1].id = 0;
    for (terrane_id id = 0; (id = terrane_next_object(client, id));) {
        if (fields_class_is(client, id, "TerrainRiver"))
            read_paged(self, client, id, &self->usual[1]);
        else if (fields_class_is(client, id, "TerrainLake"))
            read_paged(self, client, id, &self->usual[0]);
        else if (fields_class_is(client, id, "River"))
            read_paged(self, client, id, NULL);
        else if (fields_class_is(client, id, "WaterBlock"))
            read_pool(self, client, id, true);
        else if (fields_class_is(client, id, "WaterPlane"))
            read_pool(self, client, id, false);
    }
    if (self->looks.count) qsort(self->looks.items, self->looks.count, sizeof(water_look), compare_ids);
}

static double along(const float axis[3], const double place[3]) {
    return axis[0] * place[0] + axis[1] * place[1] + axis[2] * place[2];
}

/* `seen` is to the right, up and ahead. The box is in tiles. */
static area with_point(area box, const camera *sight, const double seen[3]) {
    double x = (seen[0] / seen[2] / sight->half_width + 1) * TILES_ACROSS / 2;
    double y = (seen[1] / seen[2] / sight->half_height + 1) * TILES_ACROSS / 2;
    return area_including(box, x, y);
}

static rect find_tiles(const drawn_pool *pool, const camera *sight) {
    if (isinf(pool->half_m[0])) return (rect){0, 0, TILES_ACROSS, TILES_ACROSS};
    double corners[4][3];
    for (int i = 0; i < 4; i++) {
        double u = i == 1 || i == 2 ? pool->half_m[0] : -pool->half_m[0], v = (i < 2 ? -1 : 1) * pool->half_m[1];
        const double place[] = {pool->centre[0] - sight->eye.x + u * pool->axes[0][0] + v * pool->axes[1][0],
                                pool->centre[1] - sight->eye.y + u * pool->axes[0][1] + v * pool->axes[1][1],
                                pool->centre[2] - sight->eye.z};
        const double seen[] = {along(sight->right, place), along(sight->up, place), along(sight->forward, place)};
        memcpy(corners[i], seen, sizeof seen);
    }
    area box = AREA_NONE;
    for (int i = 0; i < 4; i++) {
        const double *from = corners[i], *to = corners[(i + 1) % 4];
        if (from[2] >= NEAREST_CLIP_M) box = with_point(box, sight, from);
        if ((from[2] >= NEAREST_CLIP_M) == (to[2] >= NEAREST_CLIP_M)) continue;
        double t = (NEAREST_CLIP_M - from[2]) / (to[2] - from[2]);
        box = with_point(box, sight,
                         (double[]){from[0] + t * (to[0] - from[0]), from[1] + t * (to[1] - from[1]), NEAREST_CLIP_M});
    }
    return (rect){(int32_t)clamp(box.x0, 0, TILES_ACROSS), (int32_t)clamp(box.y0, 0, TILES_ACROSS),
                  (int32_t)clamp(box.x1 + 1, 0, TILES_ACROSS), (int32_t)clamp(box.y1 + 1, 0, TILES_ACROSS)};
}

static void place_pool(water_table *self, drawn_pool *pool, const scene *seen) {
    const terrane_pose *eye = &seen->sight.eye;
    double outside[2], above_m = pool->centre[2] - eye->z;
    for (int i = 0; i < 2; i++) {
        double away_m = pool->axes[i][0] * (pool->centre[0] - eye->x) + pool->axes[i][1] * (pool->centre[1] - eye->y);
        outside[i] = MAX(fabs(away_m) - pool->half_m[i], 0.0);
    }
    pool->distance_m = hypot(outside[0], outside[1]);
    pool->tiles = pool->distance_m > seen->weather.visible_m ? (rect){0} : find_tiles(pool, &seen->sight);
    if (pool->distance_m == 0 && above_m > 0 && above_m < pool->depth_m) self->around_eye = pool->look.id;
}

static void add_color(water_table *self, const float color[4]) {
    ARRAY_PUSH(&self->texels, (table_texel){.real = {color[0], color[1], color[2], color[3]}});
}

static void add_pool(water_table *self, const drawn_pool *pool, const terrane_pose *eye) {
    table_texel to_footprint = {0};
    for (int i = 0; i < 4; i++) to_footprint.real[i] = (float)(pool->axes[i % 2][i / 2] / pool->half_m[i % 2]);
    ARRAY_PUSH(&self->texels,
               (table_texel){.real = {(float)(pool->centre[0] - eye->x), (float)(pool->centre[1] - eye->y),
                                      (float)(pool->centre[2] - eye->z)}});
    ARRAY_PUSH(&self->texels, to_footprint);
    add_color(self, pool->look.color);
}

static int compare_distances(const void *a, const void *b) {
    const drawn_pool *first = a, *second = b;
    int order = (first->distance_m > second->distance_m) - (first->distance_m < second->distance_m);
    return order ? order : compare_ids(&first->look, &second->look);
}

/* A tile's texel says where its list starts, and how long it is. Without `are_placed` the pools are only counted. */
static void list_pools(water_table *self, const terrane_pose *eye, bool are_placed) {
    for (const drawn_pool *pool = self->pools.items; pool < self->pools.items + self->pools.count; pool++) {
        if (rect_is_empty(pool->tiles)) continue;
        uint32_t place = (uint32_t)self->texels.count;
        if (are_placed) add_pool(self, pool, eye);
        self->pools_in_sight += are_placed;
        for (int32_t y = pool->tiles.y0; y < pool->tiles.y1; y++) {
            for (int32_t x = pool->tiles.x0; x < pool->tiles.x1; x++) {
                uint32_t *tile = self->texels.items[y * TILES_ACROSS + x].whole;
                if (tile[1] == MAX_POOLS_PER_TILE) continue;
                if (are_placed) self->texels.items[tile[0] + tile[1]].whole[0] = place;
                tile[1]++;
            }
        }
    }
}

static void pad_to(water_table *self, size_t count) {
    while (self->texels.count < count) ARRAY_PUSH(&self->texels, (table_texel){0});
}

void water_table_update(water_table *self, const scene *seen) {
    uint64_t revision = terrane_get_info(seen->client)->object_revision;
    if (revision != self->revision) read_objects(self, seen->client);
    self->revision = revision;
    self->texels.count = self->pools_in_sight = self->around_eye = 0;
    for (size_t i = 0; i < self->pools.count; i++) place_pool(self, &self->pools.items[i], seen);
    if (self->pools.count) qsort(self->pools.items, self->pools.count, sizeof(drawn_pool), compare_distances);

    pad_to(self, TILE_COUNT);
    for (size_t i = 0; i < self->looks.count; i++) {
        ARRAY_PUSH(&self->texels, (table_texel){.whole = {self->looks.items[i].id}});
        add_color(self, self->looks.items[i].color);
    }
    list_pools(self, &seen->sight.eye, false);
    for (size_t i = 0; i < TILE_COUNT; i++) {
        size_t start = self->texels.count;
        pad_to(self, start + self->texels.items[i].whole[1]);
        self->texels.items[i] = (table_texel){.whole = {(uint32_t)start}};
    }
    list_pools(self, &seen->sight.eye, true);
    pad_to(self, (self->texels.count + TABLE_WIDTH - 1) / TABLE_WIDTH * TABLE_WIDTH);
    glBindTexture(GL_TEXTURE_2D, self->texture->id);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32UI, TABLE_WIDTH, (GLsizei)(self->texels.count / TABLE_WIDTH), 0,
                 GL_RGBA_INTEGER, GL_UNSIGNED_INT, self->texels.items);
}

void water_table_bind(const water_table *self, GLuint id) {
    gpu_bind_texture(id, "water_table", self->texture);
    program_set_int(id, "look_count", (int)self->looks.count);
    glUniform4fv(glGetUniformLocation(id, "lake_color"), 1, self->usual[0].color);
    glUniform4fv(glGetUniformLocation(id, "river_color"), 1, self->usual[1].color);
}

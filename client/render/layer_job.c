#include "render/layer_job.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/thread.h"

#include <math.h>
#include <string.h>

enum { MAX_THREADS = 4 };

/* The cells of a library come one after another, and share one large picture. */
typedef struct last_library {
    uint64_t key;
    texture_image image;
} last_library;

/* At the side given, with the south row first. */
static texture_image turn_over(picture_part part, int32_t side) {
    texture_image made = packed_picture_resample(part, side);
    uint8_t kept[CANVAS_SIDE][4];
    size_t row_bytes = (size_t)side * 4;
    for (int32_t top = 0, bottom = side - 1; top < bottom; top++, bottom--) {
        memcpy(kept, made.rgba + top * side, row_bytes);
        memcpy(made.rgba + top * side, made.rgba + bottom * side, row_bytes);
        memcpy(made.rgba + bottom * side, kept, row_bytes);
    }
    return made;
}

static texture_image unpack(packed_picture *packed, int32_t side) {
    texture_image whole;
    if (!packed_picture_unpack(packed, &whole)) return (texture_image){0};
    texture_image made = turn_over((picture_part){&whole, 0, 0, whole.side, true}, side);
    free(whole.rgba);
    return made;
}

static texture_image unpack_cell(packed_picture *packed, int cell, int32_t side, last_library *last) {
    if (last->key != packed->key) {
        free(last->image.rgba);
        *last = (last_library){.key = packed->key};
        packed_picture_unpack(packed, &last->image);
    }
    int32_t across = last->image.side / LIBRARY_CELLS_ACROSS;
    if (!across) return (texture_image){0};
    return turn_over((picture_part){&last->image, cell % LIBRARY_CELLS_ACROSS * across,
                                    cell / LIBRARY_CELLS_ACROSS % LIBRARY_CELLS_ACROSS * across, across, true},
                     side);
}

/* Without a height map, what is brighter than the rest counts as higher. */
static void take_colors(texture_image colors, size_t count, material_texels out) {
    size_t brightness = 0;
    for (size_t i = 0; i < count; i++) brightness += colors.rgba[i][1];
    int32_t mean = (int32_t)(brightness / MAX(count, 1));
    for (size_t i = 0; i < count; i++) {
        memcpy(out.color_and_height[i], colors.rgba[i], 3);
        out.color_and_height[i][3] = (uint8_t)clamp_integer(128 + colors.rgba[i][1] - mean, 0, 255);
    }
    memset(out.slope, material_slope_code(0), count * sizeof *out.slope);
}

/* Half of the world's normal maps have green pointing down. The slopes of a real surface have no curl, which tells. */
static bool is_green_down(texture_image normals) {
    int64_t agreement = 0, size = 0;
    for (int32_t i = 0, side = normals.side; i < side * (side - 1) - 1; i++) {
        const uint8_t *here = normals.rgba[i], *east = normals.rgba[i + 1], *north = normals.rgba[i + side];
        const uint8_t *both = normals.rgba[i + side + 1];
        int32_t product = (north[0] + both[0] - here[0] - east[0]) * (east[1] + both[1] - here[1] - north[1]);
        agreement += product;
        size += abs(product);
    }
    return 4 * agreement < -size;
}

static void take_normals(texture_image normals, size_t count, material_texels out) {
    float signs[] = {-1, is_green_down(normals) ? 1 : -1};
    for (size_t i = 0; i < count; i++) {
        float up = MAX((float)normals.rgba[i][2] - 127.5f, 16.0f);
        for (int axis = 0; axis < 2; axis++) {
            out.slope[i][axis] = material_slope_code(signs[axis] * ((float)normals.rgba[i][axis] - 127.5f) / up);
        }
    }
}

/* Colours are averaged as squares, which is near enough to linear light. Returns where the smaller level starts. */
static material_texels halve(material_texels from, int32_t side) {
    material_texels to = {from.color_and_height + side * side, from.slope + side * side};
    for (int32_t i = 0, half = side / 2; i < half * half; i++) {
        int32_t sums[6] = {0}, first = i / half * 2 * side + i % half * 2;
        for (int corner = 0; corner < 4; corner++) {
            int32_t at = first + (corner & 1) + (corner >> 1) * side;
            for (int c = 0; c < 3; c++) sums[c] += from.color_and_height[at][c] * from.color_and_height[at][c];
            sums[3] += from.color_and_height[at][3], sums[4] += from.slope[at][0], sums[5] += from.slope[at][1];
        }
        int32_t rounding = 1 + (i & 1); /* always up would tilt the smallest levels */
        for (int c = 0; c < 3; c++) to.color_and_height[i][c] = (uint8_t)(sqrtf((float)sums[c] / 4) + 0.5f);
        to.color_and_height[i][3] = (uint8_t)((sums[3] + rounding) / 4);
        for (int axis = 0; axis < 2; axis++) to.slope[i][axis] = (uint8_t)((sums[4 + axis] + rounding) / 4);
    }
    return to;
}

static material_texels allocate_chain(int32_t side) {
    size_t texels = ((size_t)side * (size_t)side * 4 - 1) / 3; /* from `side` down to 1 */
    return (material_texels){memory_alloc(texels, 4), memory_alloc(texels, 2)};
}

static void generate(layer_job *self, size_t count) {
    material_texels full = allocate_chain(CANVAS_SIDE), level = full;
    material_texture_generate(self->kind, self->scale, full);
    for (int32_t side = CANVAS_SIDE; side > self->side; side /= 2) level = halve(level, side);
    memcpy(self->chain.color_and_height, level.color_and_height, 4 * count);
    memcpy(self->chain.slope, level.slope, 2 * count);
    free(full.color_and_height);
    free(full.slope);
}

static void run(job *work, void *scratch) {
    layer_job *self = (layer_job *)work;
    size_t count = (size_t)self->side * (size_t)self->side;
    self->chain = allocate_chain(self->side);
    packed_picture *packed = self->pictures;
    texture_image colors = self->cell < 0 ? unpack(&packed[LAYER_COLOR], self->side)
                                          : unpack_cell(&packed[LAYER_COLOR], self->cell, self->side, scratch);
    if (colors.rgba)
        take_colors(colors, count, self->chain);
    else
        generate(self, count);
    free(colors.rgba);

    texture_image normals = unpack(&packed[LAYER_NORMAL], self->side);
    if (normals.rgba) take_normals(normals, count, self->chain);
    free(normals.rgba);
    texture_image heights = unpack(&packed[LAYER_HEIGHT], self->side);
    for (size_t i = 0; i < count && heights.rgba; i++) self->chain.color_and_height[i][3] = heights.rgba[i][1];
    free(heights.rgba);

    material_texels level = self->chain;
    for (int32_t side = self->side; side > 1; side /= 2) level = halve(level, side);
    memcpy(self->mean, level.color_and_height[0], sizeof self->mean);
}

static void *create_scratch(void) {
    return memory_alloc(1, sizeof(last_library));
}

static void destroy_scratch(void *scratch) {
    free(((last_library *)scratch)->image.rgba);
    free(scratch);
}

material_kind layer_job_kind_of(const terrane_client *client, terrane_id material) {
    const char *generator = terrane_get_field(client, material, "generator", NULL);
    terrane_value value = {.choice = -1};
    if (generator) terrane_check_field("TerrainMaterial", "generator", generator, &value, NULL);
    return value.choice >= 0 && value.choice < MATERIAL_KIND_COUNT ? (material_kind)value.choice : MATERIAL_GRASS;
}

workers *layer_job_start_workers(void) {
    return workers_create(&(workers_desc){.thread_count = MIN(thread_core_count(), MAX_THREADS),
                                          .run = run,
                                          .create_scratch = create_scratch,
                                          .destroy_scratch = destroy_scratch});
}

void layer_job_free(layer_job *self) {
    if (!self) return;
    for (int i = 0; i < LAYER_PICTURES; i++) buffer_free(&self->pictures[i].webp);
    free(self->chain.color_and_height);
    free(self->chain.slope);
    free(self);
}

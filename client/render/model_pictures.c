#include "render/model_pictures.h"

#include "base/log.h"
#include "base/numbers.h"
#include "render/packed_picture.h"

#include <string.h>

#define STB_IMAGE_RESIZE_STATIC
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image_resize.h>

enum { LAYERS_AT_ONCE = 8 };

typedef uint8_t texel[4];

typedef struct picture_job {
    job work;
    terrane_picture picture; /* with a copy of its data */
    int layer, side, cutoff;
    texel *chain; /* each mipmap after the one twice its size */
} picture_job;

static void halve(texel *from, int side, texel *to) {
    for (int i = 0; i < side * side / 4; i++) {
        texel *corner = from + i / (side / 2) * 2 * side + i % (side / 2) * 2;
        int sums[4] = {0};
        for (int k = 0; k < 4; k++) {
            const uint8_t *each = corner[k / 2 * side + k % 2];
            for (int c = 0; c < 3; c++) sums[c] += each[c] * (each[3] + 1);
            sums[3] += each[3] + 1;
        }
        for (int c = 0; c < 3; c++) to[i][c] = (uint8_t)((sums[c] + sums[3] / 2) / sums[3]);
        to[i][3] = (uint8_t)((sums[3] - 2) / 4);
    }
}

/* Averaging makes leaves melt away or clot in the distance. Castano, "Computing Alpha Mipmaps" (2010). */
static void keep_coverage(texel *texels, int count, int cutoff, double coverage) {
    int counts[256] = {0}, threshold = 255;
    for (int i = 0; i < count; i++) counts[texels[i][3]]++;
    for (int covered = counts[255]; threshold > 1 && covered < coverage * count;) covered += counts[--threshold];
    for (int i = 0; i < count; i++) texels[i][3] = (uint8_t)MIN(texels[i][3] * (cutoff + 1) / threshold, 255);
}

static void make_mipmaps(texel *chain, int side, int cutoff) {
    int covered = 0;
    for (int i = 0; i < side * side; i++) covered += chain[i][3] >= cutoff;
    for (int now = side, start = 0; now; start += now * now, now /= 2) {
        if (now > 1) halve(chain + start, now, chain + start + now * now);
        if (cutoff && now < side) keep_coverage(chain + start, now * now, cutoff, (double)covered / side / side);
    }
}

static void run(job *work, void *scratch) {
    picture_job *self = (picture_job *)work;
    int width = self->picture.width, height = self->picture.height, side = self->side;
    size_t size = sizeof(texel) * (size_t)width * (size_t)height;
    SCOPED_MEMORY uint8_t *pixels = memory_alloc(size, 1);
    if (!terrane_picture_pixels(&self->picture, pixels)) {
        log_line(LOG_WARNING, "a model's picture is damaged; grey is drawn in its place");
        memset(pixels, 128, size);
    }
    self->chain = memory_alloc((size_t)side * (size_t)side * 4 / 3 + 1, sizeof(texel));
    if (width == side && height == side)
        memcpy(self->chain, pixels, size);
    else
        stbir_resize_uint8_generic(pixels, width, height, 0, *self->chain, side, side, 0, 4, STBIR_ALPHA_CHANNEL_NONE,
                                   0, STBIR_EDGE_WRAP, STBIR_FILTER_CATMULLROM, STBIR_COLORSPACE_LINEAR, scratch);
    make_mipmaps(self->chain, side, self->cutoff);
}

static void free_job(picture_job *self) {
    free((void *)self->picture.data);
    free(self->chain);
    free(self);
}

void model_pictures_create(model_pictures *self, gpu *device) {
    self->texture = gpu_add_texture(device, (texture_format){GL_TEXTURE_2D_ARRAY, GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE,
                                                             4, GL_LINEAR_MIPMAP_LINEAR, GL_REPEAT});
}

void model_pictures_destroy(model_pictures *self) {
    if (!self->pool) return;
    for (job *done; (done = workers_await(self->pool));) free_job((picture_job *)done);
    workers_destroy(self->pool);
}

void model_pictures_set_side(model_pictures *self, int side) {
    model_pictures_destroy(self);
    if (self->capacity) gpu_allocate(self->texture, 0, 0, 0);
    *self = (model_pictures){self->texture, .side = side};
}

/* Only generated pictures are not WebP, and those stay at one address. */
static uint64_t key_of(const terrane_picture *picture, int cutoff) {
    uint64_t key = packed_picture_mix_key(picture->size, (uint64_t)picture->width << 8 | (uint64_t)cutoff);
    if (!picture->is_webp) return packed_picture_mix_key(key, (uintptr_t)picture->data) | 1;
    for (size_t i = 0; i < picture->size; i += sizeof key) {
        uint64_t word = 0;
        if (i + sizeof word <= picture->size)
            memcpy(&word, picture->data + i, sizeof word);
        else
            memcpy(&word, picture->data + i, picture->size - i);
        key = packed_picture_mix_key(key, word);
    }
    return key | 1;
}

static void start_job(model_pictures *self, const terrane_picture *picture, int layer, int cutoff) {
    picture_job *made = memory_alloc(1, sizeof *made);
    *made = (picture_job){.picture = *picture, layer, self->side, cutoff};
    made->picture.data = memcpy(memory_alloc(picture->size, 1), picture->data, picture->size);
    if (!self->pool) self->pool = workers_create(&(workers_desc){.thread_count = 1, .run = run});
    workers_submit(self->pool, &made->work);
}

int model_pictures_take(model_pictures *self, const terrane_picture *picture, float cutoff) {
    int threshold = (int)(255 * cutoff), spare = NO_LAYER;
    uint64_t key = key_of(picture, threshold);
    for (int i = RENDER_MAX_MODEL_PICTURES - 1; i >= 0; i--) {
        picture_layer *each = &self->layers[i];
        if (each->key == key) return each->users++, i;
        if (!each->users && !each->is_pending) spare = i;
    }
    if (spare == NO_LAYER) return NO_LAYER;
    if (spare >= self->capacity) {
        gpu_add_layers(self->texture, self->side, self->capacity, self->capacity + LAYERS_AT_ONCE);
        self->capacity += LAYERS_AT_ONCE;
    }
    self->layers[spare] = (picture_layer){key, 1, true};
    start_job(self, picture, spare, threshold);
    return spare;
}

void model_pictures_release(model_pictures *self, int layer) {
    if (layer != NO_LAYER) self->layers[layer].users--;
}

static void upload(model_pictures *self, picture_job *done, frame_cost *cost) {
    glBindTexture(GL_TEXTURE_2D_ARRAY, self->texture->id);
    texel *texels = done->chain;
    for (int side = self->side, level = 0; side; texels += side * side, side /= 2, level++) {
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, level, 0, 0, done->layer, side, side, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                        texels);
        cost->spent.bytes_uploaded += sizeof(texel) * (size_t)side * (size_t)side;
    }
    self->layers[done->layer].is_pending = false;
    free_job(done);
}

/* A picture is more than a frame may upload while the eye moves, so such a frame takes one all the same. */
void model_pictures_update(model_pictures *self, frame_cost *cost) {
    if (!self->pool) return;
    for (job *done; (done = cost->is_limited ? workers_collect(self->pool) : workers_await(self->pool));) {
        upload(self, (picture_job *)done, cost);
        if (cost->is_limited) break;
    }
}

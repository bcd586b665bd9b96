#include "render/material_layers.h"

#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

#define ANISOTROPY 8.0f

enum {
    TEXEL_BYTES = 6,
    FULL_SIZE_LAYERS = 32, /* with more, all are made smaller, so that together they take no more memory */
    SPARE_LAYERS = 8,      /* the arrays grow in steps, since growing means making every layer again */
    MAX_JOBS = 4,
    TEXELS_AN_UPLOAD = 16 * CANVAS_SIDE
};

void material_layers_create(material_layers *self, gpu *device) {
    texture_format format = {GL_TEXTURE_2D_ARRAY,     GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4,
                             GL_LINEAR_MIPMAP_LINEAR, GL_REPEAT};
    self->colors = gpu_add_texture(device, format);
    format.internal = GL_RG8, format.channels = GL_RG, format.texel_bytes = 2;
    self->slopes = gpu_add_texture(device, format);
    glGetIntegerv(GL_MAX_ARRAY_TEXTURE_LAYERS, &self->most);
    self->most = MIN(self->most, MATERIAL_MAX_LAYERS);
    self->makers = layer_job_start_workers();
}

void material_layers_destroy(material_layers *self) {
    while (workers_await(self->makers)) continue;
    workers_destroy(self->makers);
    for (int i = 0; i < self->most; i++) layer_job_free(self->layers[i].making);
}

static uint64_t identity_of(const terrane_client *client, const layer_recipe *recipe) {
    uint64_t key = packed_picture_key(client, recipe->object, recipe->fields[LAYER_COLOR]);
    key = packed_picture_mix_key(key, key ? (uint64_t)recipe->cell : 2 * recipe->kind + recipe->scale + 1);
    for (int i = LAYER_NORMAL; i < LAYER_PICTURES; i++) {
        const char *path =
            recipe->fields[i] ? terrane_get_field(client, recipe->object, recipe->fields[i], NULL) : NULL;
        if (path && *path) key = packed_picture_mix_key(key + (uint64_t)i, text_hash(path) + recipe->object);
    }
    return key | 1;
}

static uint64_t content_of(const terrane_client *client, const material_layer *layer) {
    uint64_t key = layer->identity;
    for (int i = 0; i < LAYER_PICTURES; i++) {
        key = packed_picture_mix_key(key, packed_picture_key(client, layer->recipe.object, layer->recipe.fields[i]));
    }
    return key | 1;
}

int material_layers_want(material_layers *self, const terrane_client *client, const layer_recipe *recipe) {
    uint64_t identity = identity_of(client, recipe);
    material_layer *found = NULL;
    for (material_layer *each = self->layers; each < self->layers + self->most; each++) {
        if (each->identity == identity || (!found && !each->identity && !each->making)) found = each;
        if (each->identity == identity) break;
    }
    if (!found) return -1;
    found->identity = identity;
    found->recipe = *recipe;
    found->is_wanted = true;
    return found->is_ready ? (int)(found - self->layers) : -1;
}

static void allocate(material_layers *self, int count) {
    self->capacity = MIN((count + SPARE_LAYERS - 1) / SPARE_LAYERS * SPARE_LAYERS, self->most);
    self->side = CANVAS_SIDE;
    for (int fitting = FULL_SIZE_LAYERS; fitting < self->capacity; fitting *= 4) self->side /= 2;
    gpu_allocate(self->colors, self->side, self->side, self->capacity);
    gpu_allocate(self->slopes, self->side, self->side, self->capacity);
    for (material_layer *each = self->layers; each < self->layers + self->most; each++) {
        each->content = 0;
        each->is_ready = false;
    }
}

static void start_making(material_layers *self, material_layer *layer, const terrane_client *client) {
    const layer_recipe *recipe = &layer->recipe;
    layer_job *work = layer->making = memory_alloc(1, sizeof *work);
    *work = (layer_job){.cell = recipe->cell, .kind = recipe->kind, .scale = recipe->scale, .side = self->side};
    for (int i = 0; i < LAYER_PICTURES; i++) {
        packed_picture_copy(&work->pictures[i], client, recipe->object, recipe->fields[i]);
    }
    layer->content = content_of(client, layer);
    layer->is_made = false;
    layer->texels_sent = 0;
    workers_submit(self->makers, &work->work);
}

/* True when the last mipmap has gone up. */
static bool upload(const material_layers *self, material_layer *layer, frame_cost *cost) {
    GLint index = (GLint)(layer - self->layers);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    size_t start = 0;
    for (int32_t level = 0, side = self->side; side; start += (size_t)(side * side), level++, side /= 2) {
        while (layer->texels_sent < start + (size_t)(side * side)) {
            size_t at = layer->texels_sent;
            int32_t row = (int32_t)(at - start) / side, rows = MIN(TEXELS_AN_UPLOAD / side, side);
            if (!scene_may_upload(cost, (size_t)(rows * side) * TEXEL_BYTES)) return false;
            glBindTexture(GL_TEXTURE_2D_ARRAY, self->colors->id);
            glTexSubImage3D(GL_TEXTURE_2D_ARRAY, level, 0, row, index, side, rows, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                            layer->making->chain.color_and_height + at);
            glBindTexture(GL_TEXTURE_2D_ARRAY, self->slopes->id);
            glTexSubImage3D(GL_TEXTURE_2D_ARRAY, level, 0, row, index, side, rows, 1, GL_RG, GL_UNSIGNED_BYTE,
                            layer->making->chain.slope + at);
            layer->texels_sent += (size_t)(rows * side);
        }
    }
    return true;
}

/* A job whose layer has since been freed, or whose arrays have been made anew, is thrown away. */
static bool finish(const material_layers *self, material_layer *layer, frame_cost *cost) {
    bool is_current = layer->content != 0;
    if (!layer->making || !layer->is_made || (is_current && !upload(self, layer, cost))) return false;
    memcpy(layer->mean, layer->making->mean, sizeof layer->mean);
    layer->is_ready = is_current;
    layer_job_free(layer->making);
    layer->making = NULL;
    return true;
}

bool material_layers_update(material_layers *self, const terrane_client *client, frame_cost *cost) {
    material_layer *first = self->layers, *end = first + self->most;
    for (job *done; (done = workers_collect(self->makers));) {
        for (material_layer *each = first; each < end; each++) each->is_made |= (job *)each->making == done;
    }
    int needed = 1, jobs = 0;
    for (material_layer *each = first; each < end; each++) {
        if (each->is_wanted)
            needed = (int)(each - first) + 1;
        else
            each->identity = each->content = each->is_ready = false;
        each->is_wanted = false;
    }
    bool has_changed = needed > self->capacity;
    if (has_changed) allocate(self, needed);
    for (material_layer *each = first; each < end; each++) {
        has_changed |= finish(self, each, cost);
        jobs += each->making != NULL;
    }
    for (material_layer *each = first; each < first + needed && jobs < MAX_JOBS; each++) {
        if (!each->identity || each->making || each->content == content_of(client, each)) continue;
        start_making(self, each, client);
        jobs++;
    }
    cost->has_left_work |= jobs > 0;
    return has_changed;
}

unsigned material_layers_choose_filter(const material_layers *self, const quality *effort) {
    if (!GLAD_GL_EXT_texture_filter_anisotropic) return 0;
    GLfloat most = 1;
    if (effort->is_anisotropic) glGetFloatv(GL_MAX_TEXTURE_MAX_ANISOTROPY_EXT, &most);
    for (int i = 0; i < 2; i++) {
        glBindTexture(GL_TEXTURE_2D_ARRAY, (i ? self->slopes : self->colors)->id);
        glTexParameterf(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAX_ANISOTROPY_EXT, MIN(most, ANISOTROPY));
    }
    return effort->is_anisotropic ? WITH_ANISOTROPIC : 0;
}

void material_layers_bind(const material_layers *self, GLuint id) {
    gpu_bind_texture(id, "material_colors", self->colors);
    gpu_bind_texture(id, "material_slopes", self->slopes);
    program_set_float(id, "material_side", (float)self->side);
}

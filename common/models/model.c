#include "models/model.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <webp/decode.h>
#include <xxhash.h>

uint32_t model_add_vertex(model_draft *self, terrane_vertex added) {
    ARRAY_PUSH(&self->vertices, added);
    return (uint32_t)self->vertices.count - 1;
}

uint32_t model_add_finish(model_draft *self, terrane_finish added) {
    ARRAY_PUSH(&self->finishes, added);
    return (uint32_t)self->finishes.count - 1;
}

int32_t model_add_picture(model_draft *self, terrane_picture added) {
    added.data = memcpy(memory_alloc(added.size, 1), added.data, added.size);
    ARRAY_PUSH(&self->pictures, added);
    return (int32_t)self->pictures.count - 1;
}

void model_add_triangle(model_draft *self, uint32_t a, uint32_t b, uint32_t c) {
    ARRAY_PUSH(&self->indices, a);
    ARRAY_PUSH(&self->indices, b);
    ARRAY_PUSH(&self->indices, c);
}

void model_close_part(model_draft *self, uint32_t finish) {
    const terrane_model_part *last = self->parts.count ? &self->parts.items[self->parts.count - 1] : NULL;
    uint32_t first = last ? last->first_index + last->index_count : 0, count = (uint32_t)self->indices.count - first;
    if (count) ARRAY_PUSH(&self->parts, (terrane_model_part){finish, first, count});
}

void model_close_level(model_draft *self, float error_m) {
    const terrane_model_level *last = self->levels.count ? &self->levels.items[self->levels.count - 1] : NULL;
    uint32_t first = last ? last->first_part + last->part_count : 0;
    if (last) error_m = fmaxf(error_m, last->error);
    ARRAY_PUSH(&self->levels, (terrane_model_level){error_m, first, (uint32_t)self->parts.count - first});
}

void model_make_solid(model_draft *self, size_t level) {
    const terrane_model_level *chosen = &self->levels.items[level];
    self->first_solid_index = chosen->part_count ? self->parts.items[chosen->first_part].first_index : 0;
    self->solid_index_count = 0;
    for (uint32_t i = 0; i < chosen->part_count; i++)
        self->solid_index_count += self->parts.items[chosen->first_part + i].index_count;
}

static size_t padded(size_t size) {
    return (size + 7) / 8 * 8;
}

size_t model_memory_bytes(const terrane_model *self) {
    size_t size = sizeof *self + padded(self->vertex_count * sizeof *self->vertices) +
                  padded(self->index_count * sizeof *self->indices) + padded(self->part_count * sizeof *self->parts) +
                  padded(self->level_count * sizeof *self->levels) +
                  padded(self->finish_count * sizeof *self->finishes) + self->picture_count * sizeof *self->pictures;
    for (uint32_t i = 0; i < self->picture_count; i++) size += padded(self->pictures[i].size);
    return size;
}

/* Copies to `*room`, and mixes the content into `*key` if there is one. */
static void *put(uint8_t **room, const void *items, size_t size, uint64_t *key) {
    void *start = *room;
    if (size) memcpy(start, items, size);
    if (key) *key = XXH3_64bits_withSeed(start, size, *key);
    *room += padded(size);
    return start;
}

static void measure_box(terrane_model *self) {
    for (uint32_t i = 0; i < self->vertex_count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            float along = self->vertices[i].position[axis];
            if (!i || along < self->low[axis]) self->low[axis] = along;
            if (!i || along > self->high[axis]) self->high[axis] = along;
        }
    }
}

terrane_model *model_complete(model_draft *self) {
    assert(self->levels.count && self->levels.count <= TERRANE_MODEL_MAX_LEVELS);
    terrane_model head = {.pictures = self->pictures.items,
                          .vertex_count = (uint32_t)self->vertices.count,
                          .index_count = (uint32_t)self->indices.count,
                          .part_count = (uint32_t)self->parts.count,
                          .level_count = (uint32_t)self->levels.count,
                          .finish_count = (uint32_t)self->finishes.count,
                          .picture_count = (uint32_t)self->pictures.count,
                          .first_solid_index = self->first_solid_index,
                          .solid_index_count = self->solid_index_count,
                          .trunk_radius = self->trunk_radius_m,
                          .trunk_height = self->trunk_height_m};
    terrane_model *made = memory_alloc(1, model_memory_bytes(&head));
    uint8_t *room = (uint8_t *)(made + 1);
    head.vertices = put(&room, self->vertices.items, head.vertex_count * sizeof *head.vertices, &head.key);
    head.indices = put(&room, self->indices.items, head.index_count * sizeof *head.indices, &head.key);
    head.parts = put(&room, self->parts.items, head.part_count * sizeof *head.parts, &head.key);
    head.levels = put(&room, self->levels.items, head.level_count * sizeof *head.levels, &head.key);
    head.finishes = put(&room, self->finishes.items, head.finish_count * sizeof *head.finishes, &head.key);
    terrane_picture *pictures = put(&room, self->pictures.items, head.picture_count * sizeof *pictures, NULL);
    for (uint32_t i = 0; i < head.picture_count; i++)
        pictures[i].data = put(&room, pictures[i].data, pictures[i].size, &head.key);
    head.pictures = pictures;
    measure_box(&head);
    *made = head;
    model_draft_free(self);
    return made;
}

void model_draft_free(model_draft *self) {
    for (size_t i = 0; i < self->pictures.count; i++) free((void *)self->pictures.items[i].data);
    free(self->vertices.items);
    free(self->indices.items);
    free(self->finishes.items);
    free(self->pictures.items);
    free(self->parts.items);
    free(self->levels.items);
    *self = (model_draft){0};
}

size_t model_count_triangles(const terrane_model *self, size_t level) {
    size_t indices = 0;
    for (uint32_t i = 0; i < self->levels[level].part_count; i++)
        indices += self->parts[self->levels[level].first_part + i].index_count;
    return indices / 3;
}

void model_span_triangle(const terrane_vertex *a, const terrane_vertex *b, const terrane_vertex *c, double out[3]) {
    double u[3], v[3];
    for (int axis = 0; axis < 3; axis++) {
        u[axis] = (double)b->position[axis] - a->position[axis];
        v[axis] = (double)c->position[axis] - a->position[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        out[axis] = u[(axis + 1) % 3] * v[(axis + 2) % 3] - u[(axis + 2) % 3] * v[(axis + 1) % 3];
}

bool model_read_pixels(const terrane_picture *picture, uint8_t *rgba) {
    size_t size = (size_t)picture->width * (size_t)picture->height * 4;
    if (picture->is_webp) return WebPDecodeRGBAInto(picture->data, picture->size, rgba, size, picture->width * 4);
    if (picture->size == size) memcpy(rgba, picture->data, size);
    return picture->size == size;
}

#include "render/packed_picture.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"

#include <stdio.h>

void packed_picture_copy(packed_picture *self, const terrane_client *client, terrane_id id, const char *field) {
    const terrane_texture *found = field ? terrane_find_texture(client, id, field) : NULL;
    if (!found) return;
    buffer_append(&self->webp, found->webp, found->size);
    self->key = found->key;
    snprintf(self->label, sizeof self->label, "%s.%s", terrane_get_object(client, id).name, field);
}

uint64_t packed_picture_key(const terrane_client *client, terrane_id id, const char *field) {
    const terrane_texture *found = field ? terrane_find_texture(client, id, field) : NULL;
    return found ? found->key : 0;
}

bool packed_picture_unpack(packed_picture *self, texture_image *out) {
    if (!self->webp.size) return false;
    fault why;
    bool is_sound = texture_decode(buffer_bytes(&self->webp), out, &why) == STATUS_OK;
    if (!is_sound) log_line(LOG_WARNING, "%s: %s; a stand-in is drawn", self->label, why.text);
    buffer_free(&self->webp);
    return is_sound;
}

static const uint8_t *texel_of(const picture_part *part, int32_t x, int32_t y) {
    int32_t last = part->side - 1;
    x = part->repeats ? x & last : MIN(MAX(x, 0), last);
    y = part->repeats ? y & last : MIN(MAX(y, 0), last);
    return part->image->rgba[(size_t)(part->y + y) * (size_t)part->image->side + (size_t)(part->x + x)];
}

static void shrink(const picture_part *from, int32_t by, int32_t x, int32_t y, uint8_t out[4]) {
    int64_t sums[4] = {0}; /* all of the largest picture may go into one texel */
    for (int32_t i = 0; i < by * by; i++) {
        const uint8_t *texel = texel_of(from, x * by + i % by, y * by + i / by);
        for (int c = 0; c < 4; c++) sums[c] += texel[c];
    }
    for (int c = 0; c < 4; c++) out[c] = (uint8_t)((sums[c] + by * by / 2) / (by * by));
}

static void enlarge(const picture_part *from, int32_t by, int32_t x, int32_t y, uint8_t out[4]) {
    /* In halves of a new texel, from the middle of the old one before the first. */
    int32_t whole = 2 * by, across = 2 * x + 1 + by, down = 2 * y + 1 + by;
    float sums[4] = {0.5f, 0.5f, 0.5f, 0.5f}, u = (float)(across % whole) / (float)whole;
    float v = (float)(down % whole) / (float)whole;
    for (int corner = 0; corner < 4; corner++) {
        const uint8_t *texel = texel_of(from, across / whole - 1 + (corner & 1), down / whole - 1 + (corner >> 1));
        float weight = (corner & 1 ? u : 1 - u) * (corner >> 1 ? v : 1 - v);
        for (int c = 0; c < 4; c++) sums[c] += weight * (float)texel[c];
    }
    for (int c = 0; c < 4; c++) out[c] = (uint8_t)sums[c];
}

texture_image packed_picture_resample(picture_part from, int32_t side) {
    texture_image made = {side, memory_alloc((size_t)side * (size_t)side, 4)};
    for (int32_t y = 0; y < side; y++) {
        for (int32_t x = 0; x < side; x++) {
            if (from.side >= side)
                shrink(&from, from.side / side, x, y, made.rgba[y * side + x]);
            else
                enlarge(&from, side / from.side, x, y, made.rgba[y * side + x]);
        }
    }
    return made;
}

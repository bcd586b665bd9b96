/* A texture as it came from the server, copied so that a worker can unpack it while the client moves on. */
#pragma once

#include "terrain/texture_codec.h"

#include <terrane.h>

typedef struct packed_picture {
    buffer webp; /* empty for none */
    uint64_t key;
    char label[200]; /* for a warning */
} packed_picture;

/* Leaves it empty if the field has no picture here. `field` may be NULL. */
void packed_picture_copy(packed_picture *self, const terrane_client *client, terrane_id id, const char *field);

/* Of what packed_picture_copy would give; 0 for nothing. */
uint64_t packed_picture_key(const terrane_client *client, terrane_id id, const char *field);

/* Empties it. False if it was empty, or is damaged, which is logged. The caller frees `out->rgba`. Any thread. */
bool packed_picture_unpack(packed_picture *self, texture_image *out);

/* A square of a picture, which repeats or ends at its edges. */
typedef struct picture_part {
    const texture_image *image;
    int32_t x, y, side;
    bool repeats;
} picture_part;

/* To another power of two: shrunk by a box, or enlarged bilinearly. The caller frees the result's `rgba`. */
texture_image packed_picture_resample(picture_part from, int32_t side);

/* Folds one more value into a key. */
static inline uint64_t packed_picture_mix_key(uint64_t key, uint64_t more) {
    key = (key ^ more) * 0x9e3779b97f4a7c15u;
    return key ^ key >> 29;
}

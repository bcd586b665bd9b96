/* Small pictures for panels, as OpenGL textures. */
#pragma once

#include <stdint.h>

/* Four bytes a pixel, the top row first. Makes the texture if `*texture` is 0. */
void flat_picture_upload(uint32_t *texture, int side, const void *rgba);
void flat_picture_destroy(uint32_t texture);

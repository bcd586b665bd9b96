/* Holes as a kind of page on the GPU: a byte of hole_field.h for each cell. */
#pragma once

#include "render/page_texture.h"

/* Its texture's context must be the patch_shapes of the heights, brought up to date first. */
extern const page_format hole_format;

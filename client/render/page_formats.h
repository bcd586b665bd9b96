/* How each kind of page becomes texels. */
#pragma once

#include "render/page_texture.h"

/* Metres as floats, whose last bit is set for a hole. */
extern const page_format height_format;

/* Two words: the ids, and their weights. */
extern const page_format splat_format;

/* sRGB multiplied by its strength, so that filtering does not pull in colours of no strength. */
extern const page_format tint_format;

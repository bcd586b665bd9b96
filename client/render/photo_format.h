/* How the pages of photographs become texels. */
#pragma once

#include "render/page_texture.h"

/* sRGB multiplied by its strength, so that filtering does not pull in colours of no strength. */
extern const page_format photo_format;

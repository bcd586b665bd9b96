/* As splat_format and tint_format, for the pages that hold only what brushes have laid. */
#pragma once

#include "render/page_texture.h"

const page_format *brushed_splat_format(void);
const page_format *brushed_tint_format(void);

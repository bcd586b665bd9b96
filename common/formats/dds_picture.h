/* DirectDraw Surface files: BC1 to BC5, and plain pixels. Not for other rooms. */
#pragma once

#include "base/buffer.h"
#include "formats/square_picture.h"

/* Gives `out` the finest level of the first face. A BC5 file is a normal map, and gets back its third component. */
status dds_picture_read(const char *path, bytes content, square_picture *out, fault *why);

/* Text files as editors save them. */
#pragma once

#include "base/buffer.h"

/* Appends `saved` as UTF-8 with plain line feeds. It may be UTF-8 or UTF-16, with or without a byte-order mark, or
 * Windows-1252, and end its lines in any of the three ways. False if it is not text. */
bool mis_text_decode(bytes saved, buffer *out);

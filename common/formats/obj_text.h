/* The text of .obj and .mtl files, as Assimp can take it. */
#pragma once

#include "base/buffer.h"

/* Appends `text` with the same meaning. Its lines end in a line feed and have no blanks at either end, and no number
 * of a vertex starts with its point. */
void obj_text_tidy(bytes text, buffer *out);

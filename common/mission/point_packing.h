/* Lists of points as differences, for the packed object tree. A country's roads take a third of what their text does
 * after zstd, and every joining client gets them. */
#pragma once

#include "base/wire.h"

/* False, having written nothing, unless `text` is just as point_list_write gives it, in whole millimetres. */
bool point_packing_write(buffer *out, const char *text);

/* Appends the text. The input may be hostile. */
void point_packing_read(wire_reader *in, buffer *text);

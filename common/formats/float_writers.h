/* The formats of height_export.h that have no writer elsewhere. Each writes into a file from file_create_draft. Not for
 * other rooms. */
#pragma once

#include "formats/row_writer.h"

#include <stddef.h>
#include <stdint.h>

/* Rows as they are, with no header. */
status raw_writer_open(const char *draft, size_t row_bytes, row_writer **out, fault *why);

/* Rows of floats. They are all kept in memory, since TinyEXR encodes only whole images. `name` is for messages. */
status exr_writer_open(const char *draft, const char *name, int32_t width, int32_t height, row_writer **out,
                       fault *why);

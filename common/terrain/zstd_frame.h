/* What a peer's compressed bytes must be before zstd expands them. */
#pragma once

#include "base/buffer.h"

/* True for exactly one frame of RFC 8878. Left to itself, zstd also takes rows of frames, frames to skip, and the
 * formats of its early versions, which other decoders lack. */
bool zstd_frame_is_single(bytes packed);

#include "terrain/zstd_frame.h"

#include <string.h>
#include <zstd.h>

bool zstd_frame_is_single(bytes packed) {
    static const uint8_t magic[] = {0x28, 0xb5, 0x2f, 0xfd};
    return packed.size > sizeof magic && memcmp(packed.data, magic, sizeof magic) == 0 &&
           ZSTD_findFrameCompressedSize(packed.data, packed.size) == packed.size;
}

#include "terrain/photo_page.h"

#include "base/numbers.h"
#include "terrain/channel_codec.h"

#include <string.h>

/* With the error of the stored photograph, this stays below JPEG's. A magnified one is smooth, and JPEG would keep it
 * much better than it kept the original, for more bytes. So it is allowed more. */
#define ERROR_SHARE 0.64f
#define MOST_MAGNIFICATION 2

static void keep_code(photo_page *self, bytes code) {
    self->code_size = code.size;
    if (code.size) memcpy(self->code, code.data, code.size);
    memset(self->code + code.size, 0, sizeof self->code - code.size);
    for (int32_t i = 0; !code.size && i < PAGE_SAMPLES; i++) memset(self->rgba[i], 0, 3);
}

void photo_page_set_colors(photo_page *self, const photo_pixel *pixels, float magnification) {
    SCOPED(buffer) code = {0};
    bool has_any = false;
    for (int32_t i = 0; i < PAGE_SAMPLES && !has_any; i++) has_any = pixels[i][3] != 0;
    float stretch = (float)clamp(magnification, 1, MOST_MAGNIFICATION);
    if (has_any) photo_codec_encode(pixels, ERROR_SHARE * stretch * stretch * (4 + stretch) / 5, &code, self->rgba);
    keep_code(self, buffer_bytes(&code));
}

bool photo_page_encode_delta(grid_codec *codec, const void *old_page, const void *new_page, buffer *out) {
    const photo_page *before = old_page, *after = new_page;
    int32_t changes[PAGE_SAMPLES];
    static const int32_t no_changes[PAGE_SAMPLES];
    bool has_colors = false;
    for (int32_t i = 0; i < PAGE_SAMPLES; i++) {
        changes[i] = after->rgba[i][3] - before->rgba[i][3];
        has_colors |= memcmp(after->rgba[i], before->rgba[i], 3) != 0;
    }
    rect part = channel_changed_part(no_changes, changes, 8 * sizeof *changes);
    if (!has_colors && rect_is_empty(part)) return false;
    wire_write_unsigned(out, has_colors);
    if (has_colors) wire_write_blob(out, (bytes){after->code, after->code_size});
    channel_part_write(out, part);
    if (!rect_is_empty(part)) channel_encode(codec, channel_part(changes, part), out);
    return true;
}

void photo_page_apply_delta(grid_codec *codec, wire_reader *in, void *changed) {
    photo_page *page = changed;
    page->recipe = 0;
    bool has_colors = wire_read_unsigned(in, 1);
    if (has_colors) {
        bytes code = wire_read_blob(in, PHOTO_CODE_MAX_BYTES);
        keep_code(page, code);
        in->failed |= code.size && !photo_codec_decode(code, page->rgba);
    }
    rect part = channel_part_read(in);
    in->failed |= !has_colors && rect_is_empty(part);
    if (rect_is_empty(part)) return;
    int32_t changes[PAGE_SAMPLES];
    channel_decode(codec, in, channel_part(changes, part));
    if (in->failed) return;
    FOR_EACH_SAMPLE (i, part) {
        uint32_t strength = page->rgba[i][3] + (uint32_t)changes[i];
        in->failed |= strength > UINT8_MAX;
        page->rgba[i][3] = (uint8_t)strength;
    }
}

#include "support/pictures.h"

#include "base/file.h"

#include <spng.h>

image image_load_png(const char *path) {
    buffer encoded = {0};
    assert_ok(file_read(path, SIZE_MAX, &encoded, &why));
    spng_ctx *decoder = spng_ctx_new(0);
    struct spng_ihdr header;
    assert_int_equal(spng_set_png_buffer(decoder, encoded.data, encoded.size), 0);
    assert_int_equal(spng_get_ihdr(decoder, &header), 0);
    size_t size = (size_t)header.width * header.height * 3;
    image self = {(int)header.width, (int)header.height, test_memory(size)};
    assert_int_equal(spng_decode_image(decoder, self.rgb, size, SPNG_FMT_RGB8, 0), 0);
    spng_ctx_free(decoder);
    buffer_free(&encoded);
    return self;
}

image image_take(process *client) {
    ask(client, "screenshot taken.png");
    return image_load_png("taken.png");
}

int image_count_black(image self) {
    int count = 0;
    for (int i = 0; i < self.width * self.height; i++) count += !(self.rgb[i][0] | self.rgb[i][1] | self.rgb[i][2]);
    return count;
}

int image_count_different(image a, image b, int tolerance) {
    CHECK(a.width == b.width && a.height == b.height, "the pictures differ in size");
    int count = 0;
    for (int i = 0; i < a.width * a.height; i++) {
        bool differs = false;
        for (int c = 0; c < 3; c++) differs |= abs(a.rgb[i][c] - b.rgb[i][c]) > tolerance;
        count += differs;
    }
    return count;
}

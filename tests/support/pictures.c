#include "support/pictures.h"

#include "base/file.h"
#include "support/rasters.h"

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

double image_mean(image self, int x, int y, int radius, int channel) {
    CHECK(x >= radius && y >= radius && x + radius < self.width && y + radius < self.height, "%d, %d is outside", x, y);
    double sum = 0;
    int side = 2 * radius + 1;
    for (int row = y - radius; row <= y + radius; row++) {
        for (int column = x - radius; column <= x + radius; column++) sum += image_pixel(self, column, row)[channel];
    }
    return sum / (side * side);
}

double image_linear(double shown) {
    return shown <= 10 ? shown / 255 / 12.92 : pow((shown / 255 + 0.055) / 1.055, 2.4);
}

void image_save(const char *path, int width, int height, double (*paint)(int column, int row)) {
    test_raster made = raster_make(width, height, paint);
    made.is_rgb = true;
    raster_save(&made, path, "PNG", "Byte");
}

static int plain_color;

static double plain(int column, int row) {
    (void)column, (void)row;
    return plain_color;
}

void image_save_plain(const char *path, int side, int color) {
    plain_color = color;
    image_save(path, side, side, plain);
}

/* Every test has a new home, where Mesa would compile all shaders again. */
__attribute__((constructor)) static void share_compiled_shaders(void) {
    setenv("MESA_SHADER_CACHE_DIR", BINARY_DIR "/tests/shader-cache", 0);
}

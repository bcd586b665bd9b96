#include "support/torque_files.h"

#include "base/file.h"

#include <spng.h>
#include <stdio.h>
#include <sys/stat.h>

static FILE *create(const char *path) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(text_of("%.*s", (int)(slash - path), path), 0777);
    FILE *file = fopen(path, "wb");
    CHECK(file, "cannot write %s", path);
    return file;
}

void write_text_in_folder(const char *path, const char *text) {
    FILE *file = create(path);
    fputs(text, file);
    fclose(file);
}

bytes file_content(const char *path) {
    buffer read = {0};
    assert_ok(file_read(path, SIZE_MAX, &read, &why));
    bytes kept = {memcpy(test_memory(read.size + 1), buffer_text(&read), read.size), read.size};
    buffer_free(&read);
    return kept;
}

static size_t count_of(const test_terrain *self) {
    return (size_t)self->side * (size_t)self->side;
}

test_terrain terrain_make(int side, int (*code_at)(int x, int y)) {
    test_terrain self = {side, 2, .names = {"grass_a", "rock_b"}};
    self.codes = test_memory(2 * count_of(&self));
    self.indices = test_memory(count_of(&self));
    for (int i = 0; i < side * side; i++) self.codes[i] = (uint16_t)code_at(i % side, i / side);
    return self;
}

static void put_names(const test_terrain *self, int count, FILE *file) {
    for (int i = 0; i < count; i++) {
        const char *name = i < self->name_count ? self->names[i] : "";
        fprintf(file, "%c%s", (int)strlen(name), name);
    }
}

void terrain_save(const test_terrain *self, const char *path) {
    FILE *file = create(path);
    fputc(7, file);
    fwrite(&self->side, 4, 1, file);
    fwrite(self->codes, 2, count_of(self), file);
    fwrite(self->indices, 1, count_of(self), file);
    fwrite(&self->name_count, 4, 1, file);
    put_names(self, self->name_count, file);
    fclose(file);
}

void terrain_save_version_3(const test_terrain *self, const char *path) {
    FILE *file = create(path);
    fputc(3, file);
    fwrite(self->codes, 2, count_of(self), file);
    fwrite(self->indices, 1, count_of(self), file);
    put_names(self, 8, file);
    for (size_t i = 0; i < 2 * count_of(self); i++) fputc((int)(i < count_of(self) ? 255 - i % 256 : i % 256), file);
    fwrite("\2\0\0\0hi\0\0\0\0", 1, 10, file);
    fclose(file);
}

test_terrain terrain_load(const char *path) {
    const uint8_t *at = file_content(path).data;
    test_terrain self = {0};
    assert_int_equal(*at, 7);
    memcpy(&self.side, at + 1, 4);
    self.codes = memcpy(test_memory(2 * count_of(&self)), at + 5, 2 * count_of(&self));
    self.indices = memcpy(test_memory(count_of(&self)), at + 5 + 2 * count_of(&self), count_of(&self));
    at += 5 + 3 * count_of(&self);
    memcpy(&self.name_count, at, 4);
    at += 4;
    for (int i = 0; i < self.name_count; i++, at += 1 + *at) self.names[i] = text_of("%.*s", *at, at + 1);
    return self;
}

void picture_save(const char *path, int width, int height, int channels, uint32_t (*color_at)(int column, int row)) {
    size_t size = (size_t)width * (size_t)height * (size_t)channels;
    uint8_t *levels = test_memory(size);
    for (int i = 0; i < width * height * channels; i++)
        levels[i] = (uint8_t)(color_at(i / channels % width, i / channels / width) >> (24 - 8 * (i % channels)));
    FILE *file = create(path);
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_set_png_file(encoder, file);
    spng_set_ihdr(encoder, &(struct spng_ihdr){(uint32_t)width, (uint32_t)height, 8,
                                               .color_type = channels == 1   ? SPNG_COLOR_TYPE_GRAYSCALE
                                                             : channels == 3 ? SPNG_COLOR_TYPE_TRUECOLOR
                                                                             : SPNG_COLOR_TYPE_TRUECOLOR_ALPHA});
    assert_int_equal(spng_encode_image(encoder, levels, size, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE), 0);
    spng_ctx_free(encoder);
    fclose(file);
}

/* The blocks of a photograph, as a client uploads them, and the file that `export mission` keeps them in. */
#include "page_samples.h"

#include "formats/photo_blocks_file.h"
#include "terrain/photo_block.h"

#include <string.h>

enum { FORM_BLOCK, FORM_FILE, FORM_COUNT, WIDEST_READ = 1024 };

static photo_pixel pixels[PAGE_SAMPLES], again[PAGE_SAMPLES];

static bool read_block(bytes input) {
    if (!input.size || !photo_block_decode(page_samples_codec(), input, pixels)) return false;
    SCOPED(buffer) written = {0};
    photo_block_encode(page_samples_codec(), pixels, &written);
    REQUIRE(photo_block_decode(page_samples_codec(), buffer_bytes(&written), again));
    for (size_t i = 0; i < PAGE_SAMPLES; i++) REQUIRE(pixels[i][3] == again[i][3]);
    return true;
}

static bool read_file(bytes input) {
    const char *path = fuzz_write_file("a.photo", input);
    asset_file *file = NULL;
    fault why;
    bool is_whole = photo_blocks_file_is_one(path) && photo_blocks_file_open(path, &file, &why) == STATUS_OK &&
                    file->raster.info.width <= WIDEST_READ;
    const float *row = NULL;
    for (int32_t y = 0; is_whole && y < file->raster.info.height; y++)
        is_whole = file->next_row(file, &row, &why) == STATUS_OK;
    asset_file_close(file);
    return is_whole;
}

static bool run(bytes input) {
    return fuzz_choose(&input, FORM_COUNT) == FORM_BLOCK ? read_block(input) : read_file(input);
}

static void append_record(buffer *out, const buffer *content) {
    wire_write_word(out, content->size);
    buffer_append(out, content->data, content->size);
}

static void make_seeds(fuzz_seeds *out) {
    SCOPED(buffer) seed = {0}, block = {0}, description = {0};
    memset(pixels, 0, sizeof pixels);
    FOR_EACH_SAMPLE (i, ((rect){0, 0, 6, 4})) memcpy(pixels[i], (uint8_t[]){(uint8_t)(90 + i % 3), 80, 70, 255}, 4);
    photo_block_encode(page_samples_codec(), pixels, &block);
    wire_write_unsigned(&seed, FORM_BLOCK);
    buffer_append(&seed, block.data, block.size);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);

    raster_description_write(&description, &(raster_description){{6, 4, 1, .layout = LAYOUT_PHOTO}, 1, 1, .crs = ""});
    buffer_print(&seed, "%cTerrane photograph 1\n", FORM_FILE);
    append_record(&seed, &description);
    append_record(&seed, &block);
    fuzz_add_seed(out, &seed, CUTS_ARE_REFUSED);
}

const fuzz_target photos_fuzz = {.run = run, .make_seeds = make_seeds};

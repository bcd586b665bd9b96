#include "formats/dds_picture.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/wire.h"

#include <math.h>
#include <string.h>

typedef enum dds_coding { DDS_BC1, DDS_BC2_OR_3, DDS_BC4, DDS_BC5, DDS_PLAIN } dds_coding;

typedef struct dds_format {
    dds_coding coding;
    uint32_t bytes;    /* of a block of 4 x 4, or of a plain pixel */
    uint32_t masks[3]; /* for a plain pixel */
} dds_format;

/* Places in the header, counted in 32-bit words. */
enum { AT_HEIGHT = 3, AT_WIDTH = 4, AT_FLAGS = 20, AT_CODE = 21, AT_BITS = 22, AT_MASKS = 23, HEADER_WORDS = 32 };
enum { DX10_WORDS = 5, FLAG_CODE = 4, FLAG_RGB = 0x40, FLAG_GREY = 0x20000 };

static const struct {
    const char *codes;
    uint32_t first_dxgi, last_dxgi;
    dds_format format;
} NAMED_FORMATS[] = {
    {"DXT1", 70, 72, {DDS_BC1, 8, {0}}},
    {"DXT2DXT3", 73, 75, {DDS_BC2_OR_3, 16, {0}}},
    {"DXT4DXT5", 76, 78, {DDS_BC2_OR_3, 16, {0}}},
    {"ATI1BC4U", 79, 80, {DDS_BC4, 8, {0}}},
    {"ATI2BC5U", 82, 83, {DDS_BC5, 16, {0}}},
    {"", 27, 29, {DDS_PLAIN, 4, {0xff, 0xff00, 0xff0000}}},
    {"", 87, 88, {DDS_PLAIN, 4, {0xff0000, 0xff00, 0xff}}},
    {"", 90, 93, {DDS_PLAIN, 4, {0xff0000, 0xff00, 0xff}}},
    {"", 56, 56, {DDS_PLAIN, 2, {0xffff, 0xffff, 0xffff}}},
    {"", 60, 61, {DDS_PLAIN, 1, {0xff, 0xff, 0xff}}},
};

static void read_words(wire_reader *in, uint32_t *words, size_t count) {
    bytes raw = wire_read_raw(in, count * sizeof *words);
    if (!in->failed) memcpy(words, raw.data, raw.size);
}

/* Of no bytes where it is unknown. */
static dds_format read_format(const uint32_t *header, wire_reader *in) {
    if (!(header[AT_FLAGS] & FLAG_CODE)) {
        uint32_t bits = header[AT_BITS];
        if (!(header[AT_FLAGS] & (FLAG_RGB | FLAG_GREY)) || bits % 8 || bits > 32) return (dds_format){0};
        dds_format format = {DDS_PLAIN, bits / 8, {0}};
        for (int c = 0; c < 3; c++) format.masks[c] = header[AT_MASKS + (header[AT_FLAGS] & FLAG_GREY ? 0 : c)];
        return format;
    }
    uint32_t extension[DX10_WORDS] = {0};
    if (memcmp(&header[AT_CODE], "DX10", 4) == 0) read_words(in, extension, DX10_WORDS);
    for (size_t i = 0; i < COUNT_OF(NAMED_FORMATS); i++) {
        bool matches = extension[0] >= NAMED_FORMATS[i].first_dxgi && extension[0] <= NAMED_FORMATS[i].last_dxgi;
        for (const char *code = NAMED_FORMATS[i].codes; *code; code += 4)
            matches |= memcmp(&header[AT_CODE], code, 4) == 0;
        if (matches) return NAMED_FORMATS[i].format;
    }
    return (dds_format){0};
}

/* Two colours of 5, 6 and 5 bits, then two bits a pixel that choose between them. In BC1, their order tells whether
 * there are two steps between them, or one step and black. */
static void expand_colors(const uint8_t *block, bool order_matters, uint8_t out[16][4]) {
    static const int shifts[] = {11, 5, 0}, widths[] = {5, 6, 5};
    const int ends[] = {block[0] | block[1] << 8, block[2] | block[3] << 8};
    bool has_black = order_matters && ends[0] <= ends[1];
    for (int c = 0; c < 3; c++) {
        int levels[4];
        for (int end = 0; end < 2; end++) {
            int high_bits = (ends[end] >> shifts[c] << (8 - widths[c])) & UINT8_MAX;
            levels[end] = high_bits | high_bits >> widths[c];
        }
        levels[2] = has_black ? (levels[0] + levels[1]) / 2 : (2 * levels[0] + levels[1]) / 3;
        levels[3] = has_black ? 0 : (levels[0] + 2 * levels[1]) / 3;
        for (int i = 0; i < 16; i++) out[i][c] = (uint8_t)levels[block[4 + i / 4] >> 2 * (i % 4) & 3];
    }
}

/* Two levels, then three bits a pixel. Their order tells whether there are six steps between them, or four steps,
 * black and white. */
static void expand_channel(const uint8_t *block, int channel, uint8_t out[16][4]) {
    int levels[8] = {block[0], block[1], [6] = 0, UINT8_MAX}, parts = block[0] > block[1] ? 7 : 5;
    for (int step = 1; step < parts; step++) levels[1 + step] = ((parts - step) * block[0] + step * block[1]) / parts;
    uint64_t choices = 0;
    for (int i = 0; i < 6; i++) choices |= (uint64_t)block[2 + i] << 8 * i;
    for (int i = 0; i < 16; i++) out[i][channel] = (uint8_t)levels[choices >> 3 * i & 7];
}

/* BC2 and BC3 differ only in their first half, which is alpha. */
static void expand_block(dds_coding coding, const uint8_t *block, uint8_t out[16][4]) {
    if (coding == DDS_BC1 || coding == DDS_BC2_OR_3) {
        expand_colors(coding == DDS_BC1 ? block : block + 8, coding == DDS_BC1, out);
        return;
    }
    expand_channel(block, 0, out);
    expand_channel(coding == DDS_BC5 ? block + 8 : block, 1, out);
    for (int i = 0; i < 16; i++) {
        double x = out[i][0] - 127.5, y = out[i][1] - 127.5;
        out[i][2] = (uint8_t)(coding == DDS_BC4 ? out[i][0] : 128 + sqrt(MAX(127.5 * 127.5 - x * x - y * y, 0)));
    }
}

static void expand_pixel(const dds_format *format, const uint8_t *data, uint8_t *rgba) {
    uint32_t pixel = 0;
    memcpy(&pixel, data, format->bytes);
    for (int c = 0; c < 3; c++) {
        uint64_t mask = format->masks[c];
        rgba[c] = (uint8_t)(mask ? ((pixel & mask) * UINT8_MAX + mask / 2) / mask : 0);
    }
}

status dds_picture_read(const char *path, bytes content, square_picture *out, fault *why) {
    wire_reader in = wire_open(content);
    uint32_t header[HEADER_WORDS] = {0};
    read_words(&in, header, HEADER_WORDS);
    dds_format format = read_format(header, &in);
    size_t width = header[AT_WIDTH], height = header[AT_HEIGHT], span = format.coding == DDS_PLAIN ? 1 : 4;
    size_t columns = (width + span - 1) / span;
    if (!in.failed && !format.bytes) {
        return FAIL(why, STATUS_UNSUPPORTED,
                    "%s is a kind of DDS that cannot be read; save it as BC1 to BC5 (DXT), uncompressed, or PNG", path);
    }
    if (!in.failed) TRY(square_picture_begin(out, path, (int64_t)width, (int64_t)height, WHOLE_IMAGE_MAX_SIDE, why));
    const uint8_t *data = wire_read_raw(&in, columns * ((height + span - 1) / span) * format.bytes).data;
    if (in.failed) return FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short", path);

    uint8_t(*rows)[4] = memory_alloc(columns * span * span, sizeof *rows);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; y % span == 0 && x < columns; x++, data += format.bytes) {
            uint8_t block[16][4] = {{0}};
            if (format.coding == DDS_PLAIN)
                expand_pixel(&format, data, block[0]);
            else
                expand_block(format.coding, data, block);
            for (size_t i = 0; i < span; i++) memcpy(rows + (i * columns + x) * span, block + 4 * i, 4 * span);
        }
        square_picture_add_row(out, rows[y % span * columns * span]);
    }
    free(rows);
    return STATUS_OK;
}

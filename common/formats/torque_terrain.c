#include "formats/torque_terrain.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { LONG_NAME = 255, BASE_MATERIAL_BITS = 7 };

static size_t count_of(const torque_terrain *self) {
    return (size_t)self->side * (size_t)self->side;
}

void torque_terrain_allocate(torque_terrain *self, int32_t side, bool is_version_3) {
    self->side = side;
    self->is_version_3 = is_version_3;
    self->heights = memory_alloc(count_of(self), sizeof *self->heights);
    self->indices = memory_alloc(count_of(self), 1);
    self->holes = memory_alloc(count_of(self), 1);
    if (is_version_3) self->weights = memory_alloc(count_of(self), TORQUE_3_WEIGHTS);
}

void torque_terrain_free(torque_terrain *self) {
    free(self->heights);
    free(self->indices);
    free(self->holes);
    free(self->weights);
    buffer_free(&self->names);
    *self = (torque_terrain){0};
}

static uint32_t read_little(wire_reader *in, size_t size) {
    bytes raw = wire_read_raw(in, size);
    uint32_t value = 0;
    for (size_t i = 0; i < raw.size; i++) value |= (uint32_t)raw.data[i] << (8 * i);
    return value;
}

static void write_little(buffer *out, size_t value, size_t size) {
    for (size_t i = 0; i < size; i++) *buffer_extend(out, 1) = (uint8_t)(value >> (8 * i));
}

static void read_bytes(wire_reader *in, size_t count, uint8_t *out) {
    bytes raw = wire_read_raw(in, count);
    if (raw.size) memcpy(out, raw.data, raw.size);
}

/* False for an empty one. */
static bool read_name(wire_reader *in, torque_terrain *out) {
    size_t length = read_little(in, 1);
    if (length == LONG_NAME && !out->is_version_3) length = read_little(in, 2);
    bytes raw = wire_read_raw(in, length);
    raster_name name = {""};
    if (raw.size) memcpy(name.text, raw.data, MIN(raw.size, sizeof name.text - 1));
    text_make_printable(name.text);
    buffer_print(&out->names, "%s\n", name.text);
    return length > 0;
}

static void read_materials_3(wire_reader *in, torque_terrain *out) {
    bool is_used[TORQUE_3_WEIGHTS];
    for (size_t i = 0; i < count_of(out); i++) out->indices[i] &= BASE_MATERIAL_BITS;
    for (size_t i = 0; i < TORQUE_3_WEIGHTS; i++) is_used[i] = read_name(in, out);
    for (size_t i = 0; i < TORQUE_3_WEIGHTS; i++)
        read_bytes(in, is_used[i] ? count_of(out) : 0, out->weights + i * count_of(out));
}

static void read_materials_7(wire_reader *in, torque_terrain *out) {
    for (size_t i = 0; i < count_of(out); i++) out->holes[i] = out->indices[i] == INDEX_NONE;
    uint32_t count = read_little(in, 4);
    for (uint32_t i = 0; i < MIN(count, INDEX_NONE) && !in->failed; i++)
        read_name(in, out); /* no index reaches further */
}

status torque_terrain_parse(bytes content, torque_terrain *out, fault *why) {
    *out = (torque_terrain){0};
    if (content.size >= 8 && memcmp(content.data, "TERRAGEN", 8) == 0)
        return FAIL(why, STATUS_UNSUPPORTED, "is Terragen's, not Torque's; give it to a TerrainStamp as its file");
    wire_reader in = wire_open(content);
    uint32_t version = read_little(&in, 1), side = version == 7 ? read_little(&in, 4) : TORQUE_3_SIDE;
    if (!in.failed && (version == 0 || version > 7)) return FAIL(why, STATUS_UNSUPPORTED, "is not a Torque terrain");
    if (!in.failed && version != 3 && version != 7)
        return FAIL(why, STATUS_UNSUPPORTED,
                    "is a Torque terrain of version %u; save it again in Torque3D, which writes version 7", version);
    if (!in.failed && (side < 2 || side > TORQUE_TERRAIN_MAX_SIDE))
        return FAIL(why, STATUS_LIMIT, "claims %u samples a side; expected 2 to %d", side, TORQUE_TERRAIN_MAX_SIDE);
    if (in.failed || in.rest.size < (size_t)3 * side * side) return FAIL(why, STATUS_DAMAGED, "is cut short");

    torque_terrain_allocate(out, (int32_t)side, version == 3);
    for (size_t i = 0; i < count_of(out); i++) out->heights[i] = (uint16_t)read_little(&in, 2);
    read_bytes(&in, count_of(out), out->indices);
    (out->is_version_3 ? read_materials_3 : read_materials_7)(&in, out);
    return in.failed ? FAIL(why, STATUS_DAMAGED, "is cut short in its materials") : STATUS_OK;
}

void torque_terrain_write(const torque_terrain *self, buffer *out) {
    write_little(out, self->is_version_3 ? 3 : 7, 1);
    if (!self->is_version_3) write_little(out, (size_t)self->side, 4);
    for (size_t i = 0; i < count_of(self); i++) write_little(out, self->heights[i], 2);
    for (size_t i = 0; i < count_of(self); i++)
        write_little(out, self->holes[i] && !self->is_version_3 ? INDEX_NONE : self->indices[i], 1);

    buffer names = {0}, weights = {0};
    buffer_append(&names, self->names.data, self->names.size);
    size_t count = 0;
    for (size_t i = 0; i < names.size; i++) count += names.data[i] == '\n';
    if (self->is_version_3)
        count = TORQUE_3_WEIGHTS;
    else
        write_little(out, count, 4);
    const char *rest = buffer_text(&names);
    for (size_t i = 0; i < count; i++) {
        raster_name name = {""};
        raster_next_name(&rest, &name);
        size_t length = strlen(name.text);
        write_little(out, length, 1);
        if (length == LONG_NAME && !self->is_version_3) write_little(out, length, 2);
        buffer_append(out, name.text, length);
        if (self->is_version_3 && length) buffer_append(&weights, self->weights + i * count_of(self), count_of(self));
    }
    buffer_append(out, weights.data, weights.size);
    if (self->is_version_3) write_little(out, 0, 8); /* two empty scripts */
    buffer_free(&names);
    buffer_free(&weights);
}

status torque_terrain_cut(torque_terrain *self, const char *empty_squares, fault *why) {
    for (const char *rest = empty_squares; *(rest += strspn(rest, " \t\n,"));) {
        double number;
        if (!text_scan_number(&rest, &number) || number < INT32_MIN || number > UINT32_MAX || number != floor(number)) {
            return FAIL(why, STATUS_INVALID, "emptySquares is \"%.80s\"; expected whole numbers of 32 bits",
                        empty_squares);
        }
        uint32_t run = (uint32_t)(int64_t)number;
        size_t first = MIN(run & 0xffff, count_of(self));
        memset(self->holes + first, 1, MIN(run >> 16, count_of(self) - first));
    }
    return STATUS_OK;
}

raster_description torque_terrain_describe(torque_terrain *self) {
    raster_info info = {self->side + 1, self->side + 1, 1.0 / TORQUE_CODES_PER_METRE, .bits = 16,
                        .layout = self->is_version_3 ? LAYOUT_TORQUE_3 : LAYOUT_TORQUE};
    return (raster_description){info, 1, 1, .crs = "", .names = buffer_text(&self->names)};
}

void torque_terrain_get_row(const torque_terrain *self, int32_t row, float *channels) {
    size_t side = (size_t)self->side, width = side + 1, y = side - (size_t)row;
    for (size_t x = 0; x < width; x++) {
        size_t at = y % side * side + x % side;
        channels[TORQUE_HEIGHTS * width + x] = self->heights[at];
        channels[TORQUE_INDICES * width + x] = self->indices[at];
        channels[TORQUE_HOLES * width + x] = x < side && y > 0 && self->holes[(y - 1) * side + x] ? 1.0f : 0.0f;
        for (size_t i = 0; self->is_version_3 && i < TORQUE_3_WEIGHTS; i++)
            channels[(TORQUE_FIRST_WEIGHT + i) * width + x] = self->weights[i * count_of(self) + at];
    }
}

void torque_terrain_put_row(torque_terrain *self, int32_t row, const float *channels) {
    size_t side = (size_t)self->side, width = side + 1, y = side - (size_t)row;
    for (size_t x = 0; x < side; x++) {
        if (y > 0) self->holes[(y - 1) * side + x] = channels[TORQUE_HOLES * width + x] == 1;
        if (y == side) continue;
        self->heights[y * side + x] = (uint16_t)clamp(channels[TORQUE_HEIGHTS * width + x], 0, UINT16_MAX);
        self->indices[y * side + x] = (uint8_t)clamp(channels[TORQUE_INDICES * width + x], 0, UINT8_MAX);
        for (size_t i = 0; self->is_version_3 && i < TORQUE_3_WEIGHTS; i++)
            self->weights[i * count_of(self) + y * side + x] =
                (uint8_t)clamp(channels[(TORQUE_FIRST_WEIGHT + i) * width + x], 0, UINT8_MAX);
    }
}

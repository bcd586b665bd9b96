#include "formats/photo_blocks_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/asset_kinds.h"

#define SIGNATURE "Terrane photograph 1\n"
enum { SIGNATURE_BYTES = sizeof SIGNATURE - 1, LENGTH_BYTES = 8, RECORD_MAX_BYTES = 1 << 20 };

typedef struct blocks_reader {
    asset_file base;
    open_file *file;
    uint64_t offset, size, parts_read;
    buffer description, part;
    raster_band band;
    int32_t rows_given, rows_here;
} blocks_reader;

typedef struct blocks_writer {
    row_writer base;
    open_file *file;
    uint64_t offset;
} blocks_writer;

bool photo_blocks_file_is_one(const char *path) {
    SCOPED(buffer) start = {0};
    file_read_start(path, SIGNATURE_BYTES, &start, &(fault){{0}});
    return bytes_equal(buffer_bytes(&start), bytes_of_text(SIGNATURE));
}

static status refuse(const blocks_reader *self, fault *why) {
    return FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short", self->base.name);
}

static status read_bytes(blocks_reader *self, uint64_t count, buffer *out, fault *why) {
    if (count > RECORD_MAX_BYTES || self->offset + count > self->size) return refuse(self, why);
    out->size = 0;
    self->offset += count;
    return count ? file_read_at(self->file, self->offset - count, buffer_extend(out, count), count, why) : STATUS_OK;
}

static status read_record(blocks_reader *self, buffer *out, fault *why) {
    TRY(read_bytes(self, LENGTH_BYTES, out, why));
    wire_reader in = wire_open(buffer_bytes(out));
    return read_bytes(self, wire_read_word(&in), out, why);
}

static status next_part(asset_file *base, bytes *out, fault *why) {
    blocks_reader *self = (blocks_reader *)base;
    TRY(read_record(self, &self->part, why));
    *out = buffer_bytes(&self->part);
    return STATUS_OK;
}

static status next_row(asset_file *base, const float **out, fault *why) {
    blocks_reader *self = (blocks_reader *)base;
    if (!self->band.samples) raster_band_open(&self->band, &base->raster.info);
    for (int32_t rows; self->rows_given == self->rows_here; self->rows_here += rows) {
        bytes part = {0};
        TRY(next_part(base, &part, why));
        if (!raster_band_put(&self->band, self->parts_read++, part, &rows)) return refuse(self, why);
    }
    *out = raster_band_row(&self->band, self->rows_given++);
    return STATUS_OK;
}

static void report(const asset_file *self, buffer *out) {
    buffer_print(out, "read %s: an exported photograph of %d x %d pixels", self->name, self->raster.info.width,
                 self->raster.info.height);
}

static void release_reader(asset_file *base) {
    blocks_reader *self = (blocks_reader *)base;
    if (self->file) file_close(self->file);
    buffer_free(&self->description);
    buffer_free(&self->part);
    raster_band_close(&self->band);
}

status photo_blocks_file_open(const char *path, asset_file **out, fault *why) {
    blocks_reader *self = asset_file_create(sizeof *self, path, out);
    self->base.next_row = next_row;
    self->base.next_part = next_part;
    self->base.report = report;
    self->base.release = release_reader;
    self->offset = SIGNATURE_BYTES;
    TRY(file_open(path, &self->file, &self->size, why));
    TRY(read_record(self, &self->description, why));
    raster_description *own = &self->base.raster;
    bool is_photo = raster_description_read(buffer_bytes(&self->description), own) && own->info.layout == LAYOUT_PHOTO;
    if (!is_photo || (int64_t)own->info.width * own->info.height > RASTER_MAX_SAMPLES) return refuse(self, why);
    return STATUS_OK;
}

static status put_record(row_writer *base, const void *row, fault *why) {
    blocks_writer *self = (blocks_writer *)base;
    const bytes *content = row;
    SCOPED(buffer) record = {0};
    if (!self->offset) buffer_print(&record, SIGNATURE);
    wire_write_word(&record, content->size);
    buffer_append(&record, content->data, content->size);
    self->offset += record.size;
    return file_write_at(self->file, self->offset - record.size, record.data, record.size, why);
}

static void release_writer(row_writer *base) {
    if (((blocks_writer *)base)->file) file_close(((blocks_writer *)base)->file);
    free(base);
}

status photo_blocks_file_open_writer(const char *draft, const raster_description *raster, row_writer **out,
                                     fault *why) {
    blocks_writer *self = memory_alloc(1, sizeof *self);
    self->base = (row_writer){put_record, release_writer};
    *out = &self->base;
    TRY(file_open_draft(draft, &self->file, why));
    SCOPED(buffer) encoded = {0};
    raster_description_write(&encoded, raster);
    return put_record(*out, &(bytes){encoded.data, encoded.size}, why);
}

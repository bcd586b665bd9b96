/* The part of variable_file.h that walks a classic netCDF header, to learn where the file's variables end. */
#include "formats/variable_file.h"

#include "base/bounds.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/wire.h"

#include <string.h>

#define HEADER_MAX_BYTES (4 * MIB) /* a longer one is not checked */

typedef struct header {
    wire_reader in;
    size_t count_bytes, offset_bytes; /* by the format's version */
} header;

static uint64_t read_number(header *self, size_t size) {
    bytes raw = wire_read_raw(&self->in, size);
    uint64_t value = 0;
    for (size_t i = 0; i < raw.size && !self->in.failed; i++) value = value << 8 | raw.data[i];
    return value;
}

/* A count, and that many items, padded to four bytes. */
static void skip_items(header *self, size_t item_bytes) {
    uint64_t count = read_number(self, self->count_bytes);
    wire_read_raw(&self->in, count < HEADER_MAX_BYTES ? ((size_t)count * item_bytes + 3) / 4 * 4 : HEADER_MAX_BYTES);
}

static uint64_t start_list(header *self) {
    read_number(self, 4);
    return read_number(self, self->count_bytes);
}

static size_t read_type_bytes(header *self) {
    static const size_t sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    return sizes[read_number(self, 4) % COUNT_OF(sizes)];
}

static void skip_attributes(header *self) {
    for (uint64_t left = start_list(self); left && !self->in.failed; left--) {
        skip_items(self, 1);
        skip_items(self, read_type_bytes(self));
    }
}

/* Of a variable that has records, only the first counts. A last variable of small numbers need not be padded. */
static uint64_t find_end(header *self) {
    uint64_t end = 0;
    bool has_records = read_number(self, self->count_bytes) > 0, may_be_empty = false;
    for (uint64_t left = start_list(self); left && !self->in.failed; left--) {
        skip_items(self, 1);
        may_be_empty |= read_number(self, self->count_bytes) == 0 && !has_records;
    }
    skip_attributes(self);
    for (uint64_t left = start_list(self); left && !self->in.failed; left--) {
        skip_items(self, 1);
        skip_items(self, self->count_bytes);
        skip_attributes(self);
        uint64_t padding = read_type_bytes(self) < 4 ? 3 : 0, size = read_number(self, self->count_bytes);
        uint64_t start = read_number(self, self->offset_bytes);
        if (!may_be_empty && start + size > end + padding) end = start + size - padding;
    }
    return self->in.failed ? 0 : end;
}

status netcdf_length_check(const char *path, fault *why) {
    open_file *file = NULL;
    uint64_t length = 0, end = 0;
    TRY(file_open(path, &file, &length, why));
    file_close(file);
    SCOPED(buffer) start = {0};
    TRY(file_read_start(path, HEADER_MAX_BYTES, &start, why));
    if (start.size > 4 && memcmp(start.data, "CDF", 3) == 0) {
        uint8_t version = start.data[3];
        end = find_end(
            &(header){wire_open((bytes){start.data + 4, start.size - 4}), version == 5 ? 8 : 4, version == 1 ? 4 : 8});
    }
    return length >= end ? STATUS_OK : FAIL(why, STATUS_DAMAGED, "%s is damaged or cut short", path);
}

#include "formats/text_lines.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16, TEXT_LINE_MAX_BYTES = 1 << 30 };

struct text_lines {
    char *path;
    open_file *file;
    uint64_t length, offset;
    bool is_cut, is_verbatim;
    const char *wide_encoding; /* NULL unless the file starts with the mark of UTF-16 */
    buffer text;
    size_t next; /* where the next line starts in `text` */
    int64_t number;
    status result;
    fault *why;
};

status text_lines_open(const char *path, uint64_t max_bytes, text_lines **out, fault *why) {
    open_file *file = NULL;
    uint64_t length = 0;
    TRY(file_open(path, &file, &length, why));
    text_lines *self = *out = memory_alloc(1, sizeof *self);
    *self =
        (text_lines){memory_copy_text(path), file, MIN(length, max_bytes), .is_cut = length > max_bytes, .why = why};
    char mark[2] = {0};
    if (length >= sizeof mark) self->result = file_read_at(file, 0, mark, sizeof mark, why);
    if (memcmp(mark, "\xff\xfe", 2) == 0) self->wide_encoding = "UTF-16LE";
    if (memcmp(mark, "\xfe\xff", 2) == 0) self->wide_encoding = "UTF-16BE";
    self->is_verbatim = !self->wide_encoding;
    return STATUS_OK;
}

status text_lines_close(text_lines *self, status result) {
    if (self->result != STATUS_OK) result = self->result;
    file_close(self->file);
    buffer_free(&self->text);
    free(self->path);
    free(self);
    return result;
}

void text_lines_rewind(text_lines *self) {
    self->offset = self->text.size = self->next = 0;
    self->number = 0;
}

/* A chunk may cut a pair of surrogates in two, but no number has one. */
static status read_chunk(text_lines *self) {
    uint8_t chunk[CHUNK_BYTES];
    size_t size = (size_t)MIN(self->length - self->offset, sizeof chunk);
    if (self->text.size > TEXT_LINE_MAX_BYTES)
        return FAIL(self->why, STATUS_LIMIT, "%s has a line of more than 1 GiB", self->path);
    TRY(file_read_at(self->file, self->offset, chunk, size, self->why));
    self->offset += size;
    if (!self->wide_encoding)
        buffer_append(&self->text, chunk, size);
    else if (!text_append_converted(&self->text, (bytes){chunk, size}, self->wide_encoding))
        return FAIL(self->why, STATUS_IO, "%s is UTF-16, which this system cannot convert; save it as UTF-8",
                    self->path);
    return STATUS_OK;
}

static bool is_line_end(uint8_t byte) {
    return byte == '\n' || byte == '\r';
}

/* Returns how long the line at `next` is. One more byte after its end is at hand, if the file has one. */
static size_t find_end(text_lines *self) {
    for (size_t size = 0;;) {
        while (self->next + size < self->text.size && !is_line_end(self->text.data[self->next + size])) size++;
        if (self->next + size + 1 < self->text.size || self->offset == self->length || self->result != STATUS_OK)
            return size;
        buffer_remove_front(&self->text, self->next);
        self->next = 0;
        self->result = read_chunk(self);
    }
}

static void make_plain(text_lines *self, char *line, size_t size) {
    static const char *const changes[][2] = {{"\xef\xbb\xbf", ""},   {"\xe2\x80\x8b", ""},  {"\xc2\xa0", " "},
                                             {"\xe2\x80\xaf", " "},  {"\xe2\x80\x89", " "}, {"\xe2\x88\x92", "-"},
                                             {"\xe2\x80\x93", "-"},  {"\xe2\x80\x99", "'"}, {"\xe2\x80\x9c", "\""},
                                             {"\xe2\x80\x9d", "\""}, {"\xa0", " "},         {"\x1a", ""}};
    bool is_plain = true;
    for (size_t i = 0; i < size; i++) is_plain &= (uint8_t)line[i] - 0x20u < 0x60 || line[i] == '\t';
    if (is_plain) return;
    self->is_verbatim = false;
    char *to = line;
    for (const char *from = line; from < line + size;) {
        size_t i = 0;
        while (i < COUNT_OF(changes) && strncmp(from, changes[i][0], strlen(changes[i][0])) != 0) i++;
        if (i == COUNT_OF(changes))
            *to++ = (char)(*from ? *from : '?');
        else if (*changes[i][1])
            *to++ = *changes[i][1];
        from += i < COUNT_OF(changes) ? strlen(changes[i][0]) : 1;
    }
    *to = '\0';
}

char *text_lines_next(text_lines *self) {
    for (bool has_dropped_spaces = false;;) {
        size_t size = find_end(self);
        bool is_last = self->next + size >= self->text.size;
        if (self->result != STATUS_OK || (is_last && (!size || self->is_cut))) return NULL;
        char *line = buffer_text(&self->text) + self->next;
        self->next += size + !is_last + (line[size] == '\r' && line[size + 1] == '\n');
        self->number++;
        line[size] = '\0';
        make_plain(self, line, size);
        if (line[strspn(line, " \t")]) {
            self->is_verbatim &= !has_dropped_spaces;
            return line;
        }
        has_dropped_spaces |= size > 0;
    }
}

bool text_lines_are_verbatim(const text_lines *self) {
    return self->is_verbatim;
}

status text_lines_refuse(const text_lines *self, const char *format, ...) {
    if (self->result != STATUS_OK) return self->result;
    fault message;
    TEXT_FROM_FORMAT(message.text, format);
    return FAIL(self->why, STATUS_INVALID, "%s:%" PRId64 ": %s", self->path, MAX(self->number, 1), message.text);
}

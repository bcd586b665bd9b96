#include "base/buffer.h"

#include "base/memory.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

uint8_t *buffer_extend(buffer *self, size_t count) {
    /* The spare byte is for buffer_text, and keeps `data` from being NULL. */
    self->data = memory_grow(self->data, &self->capacity, self->size + count + 1, 1);
    self->size += count;
    return self->data + self->size - count;
}

void buffer_append(buffer *self, const void *data, size_t count) {
    if (count) memcpy(buffer_extend(self, count), data, count);
}

void buffer_print(buffer *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0) return;
    va_start(arguments, format);
    vsnprintf((char *)buffer_extend(self, (size_t)length), (size_t)length + 1, format, arguments);
    va_end(arguments);
}

char *buffer_text(buffer *self) {
    *buffer_extend(self, 0) = 0;
    return (char *)self->data;
}

void buffer_remove_front(buffer *self, size_t count) {
    assert(count <= self->size);
    if (!count) return;
    self->size -= count;
    memmove(self->data, self->data + count, self->size);
}

void buffer_free(buffer *self) {
    free(self->data);
    *self = (buffer){0};
}

bytes bytes_of_text(const char *text) {
    return (bytes){(const uint8_t *)text, strlen(text)};
}

bool bytes_equal(bytes a, bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

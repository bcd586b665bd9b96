/* Runs of bytes: borrowed (`bytes`) and owned (`buffer`). */
#pragma once

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

typedef struct bytes {
    const uint8_t *data;
    size_t size;
} bytes;

/* Starts as {0}. Set `size` lower to cut it. */
typedef struct buffer {
    uint8_t *data;
    size_t size, capacity;
} buffer;

/* Adds `count` bytes of unspecified content and returns the first. Earlier pointers into the buffer become invalid. */
uint8_t *buffer_extend(buffer *self, size_t count) __attribute__((returns_nonnull));

void buffer_append(buffer *self, const void *data, size_t count);

/* Appends text without its terminator. */
void buffer_print(buffer *self, const char *format, ...) PRINTF_LIKE(2);

/* The content as a terminated string, valid until the buffer changes. */
char *buffer_text(buffer *self);

void buffer_remove_front(buffer *self, size_t count);
void buffer_free(buffer *self);

static inline bytes buffer_bytes(const buffer *self) {
    return (bytes){self->data, self->size};
}

/* Without the terminator. */
bytes bytes_of_text(const char *text);

bool bytes_equal(bytes a, bytes b);

#include "base/memory.h"

#include <stdint.h>
#include <string.h>

void *memory_alloc(size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size ? size : 1);
    if (!block) abort();
    return block;
}

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity) return items;
    size_t grown = *capacity + *capacity / 2 + 4;
    if (grown < needed) grown = needed;
    if (grown > SIZE_MAX / size) abort();
    items = realloc(items, grown * size);
    if (!items) abort();
    *capacity = grown;
    return items;
}

char *memory_copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(memory_alloc(size, 1), text, size);
}

void memory_free_variable(void *address) {
    void *block;
    memcpy(&block, address, sizeof block);
    free(block);
}

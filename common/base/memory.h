/* Allocation. Every size is bounded before it gets here (bounds.h), so running out of memory aborts. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed; release with free(). */
void *memory_alloc(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/* Returns `items`, moved if need be, with room for `needed` of them. New room is not zeroed. */
void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size);

char *memory_copy_text(const char *text) __attribute__((returns_nonnull));

/* Like SCOPED, ahead of the type of local pointers that are to be given to free(). */
#define SCOPED_MEMORY __attribute__((cleanup(memory_free_variable)))
void memory_free_variable(void *address);

/* Appends to a struct that has `items`, `count` and `capacity`. */
#define ARRAY_PUSH(array, ...)                                                                                         \
    do {                                                                                                               \
        (array)->items = memory_grow((array)->items, &(array)->capacity, (array)->count + 1, sizeof *(array)->items);  \
        (array)->items[(array)->count] = (__VA_ARGS__);                                                                \
        (array)->count++;                                                                                              \
    } while (0)

/* Such a struct. It starts as {0}; free its `items`. */
#define ARRAY_OF(type)                                                                                                 \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses): it is a type */                                            \
        size_t count, capacity;                                                                                        \
    }

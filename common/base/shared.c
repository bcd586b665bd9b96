#include "base/shared.h"

#include "base/memory.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

typedef struct header {
    alignas(max_align_t) atomic_size_t owners;
    size_t size;
    void (*release_content)(void *block);
} header;

static header *header_of(const void *block) {
    return (header *)block - 1;
}

void *shared_create(const void *content, size_t size) {
    return shared_create_holder(content, size, NULL);
}

void *shared_create_holder(const void *content, size_t size, void (*release_content)(void *block)) {
    header *head = malloc(sizeof *head + size);
    if (!head) abort();
    atomic_init(&head->owners, 1);
    head->size = size;
    head->release_content = release_content;
    return content ? memcpy(head + 1, content, size) : memset(head + 1, 0, size);
}

void *shared_retain(void *block) {
    if (block) atomic_fetch_add(&header_of(block)->owners, 1);
    return block;
}

void shared_release(void *block) {
    if (!block || atomic_fetch_sub(&header_of(block)->owners, 1) > 1) return;
    if (header_of(block)->release_content) header_of(block)->release_content(block);
    free(header_of(block));
}

size_t shared_size(const void *block) {
    return block ? header_of(block)->size : 0;
}

bool shared_has_one_owner(const void *block) {
    return atomic_load(&header_of(block)->owners) == 1;
}

/* Reference-counted blocks, for data that several threads read. Write to one only while it has a single owner. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Holds a copy of `content`, or zeros if that is NULL. The caller is the one owner. */
void *shared_create(const void *content, size_t size) __attribute__((returns_nonnull));

/* Likewise, for a block that holds other things. The last owner to go calls `release_content` on it. */
void *shared_create_holder(const void *content, size_t size, void (*release_content)(void *block))
    __attribute__((returns_nonnull));

/* Both accept NULL. */
void *shared_retain(void *block);
void shared_release(void *block);

size_t shared_size(const void *block);
bool shared_has_one_owner(const void *block);

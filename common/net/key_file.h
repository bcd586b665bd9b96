/* A key on disk: one line of hex, which only its owner may read. */
#pragma once

#include "net/identity.h"

/* STATUS_DAMAGED, without a fault, if the file holds anything else. */
status key_file_read(const char *path, uint8_t key[KEY_BYTES], fault *why);

/* Leaves a file that is there already as it is, and succeeds: of programs that start at once, the first one wins. */
status key_file_create(const char *path, const uint8_t key[KEY_BYTES], fault *why);

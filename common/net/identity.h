/* People and servers are X25519 keys, kept in the user's configuration folder. */
#pragma once

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

enum { KEY_BYTES = 32 };

typedef struct public_key {
    uint8_t bytes[KEY_BYTES];
} public_key;

typedef struct identity {
    public_key public_half;
    uint8_t secret[KEY_BYTES];
} identity;

typedef struct key_text {
    char text[2 * KEY_BYTES + 1];
} key_text;

identity identity_generate(void);
identity identity_from_secret(const uint8_t secret[KEY_BYTES]);

/* Read the key, making it first if there is none. Safe when several programs start at once. A NULL `name` means the
 * default key. */
status identity_load_person(const char *name, identity *out, fault *why);
status identity_load_server(identity *out, fault *why);

/* With another configuration folder than the user's, unless that is NULL. */
status identity_load_person_in(const char *folder, const char *name, identity *out, fault *why);

/* The path of a file there, for the caller to free. */
status identity_find_file(const char *folder, const char *file_name, char **out, fault *why);

key_text public_key_text(const public_key *key);
bool public_key_equals(const public_key *a, const public_key *b);

/* From the operating system's generator. */
void identity_random_bytes(void *out, size_t size);

/* Which key a client expects at an address. As in SSH, the first that it meets there is remembered. */
#pragma once

#include "net/identity.h"

/* {0} takes any key at first, and remembers it only while the client runs. */
typedef struct known_server {
    enum { SERVER_UNKNOWN, SERVER_REMEMBERED, SERVER_GIVEN } trust;
    public_key key;
    char *path; /* of the file that keeps it, or NULL */
} known_server;

/* `folder` is as for identity_find_file, and `address` is HOST:PORT in full. A `given` key, such as an invitation's,
 * counts instead of the remembered one. Free the result, also after a failure. */
status known_server_load(const char *folder, const char *address, const public_key *given, known_server *out,
                         fault *why);
void known_server_free(known_server *self);

/* Fails, saying what to do, if another key is expected. */
status known_server_check(const known_server *self, const public_key *met, fault *why);

/* Where the folder cannot be written to, the key is remembered only while the client runs. */
void known_server_remember(known_server *self, const public_key *met);

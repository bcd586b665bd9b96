/* An invitation as people pass it on: where the server is, which key it has, and a secret that it will take once. */
#pragma once

#include "base/bounds.h"
#include "base/buffer.h"
#include "net/identity.h"

#define INVITATION_PREFIX "terrane1-"

enum { INVITATION_SECRET_BYTES = 16, INVITATION_ID_BYTES = 32 };
enum { INVITATION_SHORT_ID_BYTES = 8 }; /* the start of an id, by which admins tell invitations apart */

typedef struct invitation {
    public_key server_key;
    uint8_t secret[INVITATION_SECRET_BYTES];
    char address[ADDRESS_MAX_BYTES + 1];
} invitation;

/* The secret's BLAKE2b-256. A world keeps only this, so that a copy of it lets nobody in. */
typedef struct invitation_id {
    uint8_t bytes[INVITATION_ID_BYTES];
} invitation_id;

invitation_id invitation_identify(bytes secret);

/* One word, which no shell or chat program changes. */
void invitation_write_token(const invitation *self, buffer *out);

/* `token` may be hostile, and may have spaces around it. */
status invitation_read_token(const char *token, invitation *out, fault *why);

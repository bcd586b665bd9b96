/* Where a world was last served and under which key, for invitations that are made outside its server. */
#pragma once

#include "net/invitation.h"
#include "store/store.h"

void last_server_note(store *file, const public_key *key, const char *address);

/* Fills in the key and the address. */
status last_server_recall(store *file, invitation *out, fault *why);

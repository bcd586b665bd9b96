/* The invitations that a world will take. They are read from its file each time, since another process may add one. */
#pragma once

#include "net/udp_address.h"
#include "serve/roster.h"

typedef struct invitation_terms {
    role rights;
    int64_t expires_ms;
    bool has_issuer; /* false for the operator, who needs no role */
    public_key issuer;
} invitation_terms;

/* These wait for the disk. The first fills in the secret of `issued`, and removes those that have expired. */
status invitations_issue(store *file, const invitation_terms *terms, int64_t time_ms, invitation *issued, fault *why);

/* An empty `secret` means all of them. */
status invitations_withdraw(store *file, bytes secret, size_t *count, fault *why);

/* Turns what a key holds into what it would with the invitation. One that it has used before, or that would give it
 * nothing, changes nothing and succeeds. */
status invitations_review(store *file, const roster *people, bytes secret, int64_t time_ms, grant *held, fault *why);

/* Saves the outcome of a review, if it changed anything, and the invitation is then gone. */
status invitations_spend(roster *people, const public_key *key, grant reviewed, fault *why);

/* Where a world was last served and under which key, for invitations that are made outside its server. */
void invitations_note_server(store *file, const public_key *key, const char *address);
status invitations_recall_server(store *file, invitation *out, fault *why);

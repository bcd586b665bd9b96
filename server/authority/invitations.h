/* The invitations that a world will take. They are read from its file each time, since another process may add one. */
#pragma once

#include "authority/roster.h"

typedef struct invitation_terms {
    role rights;
    int64_t expires_ms;
    bool has_issuer; /* false for the operator, who needs no role */
    public_key issuer;
} invitation_terms;

/* These wait for the disk. The first fills in the secret of `issued`, and removes those that have expired. */
status invitations_issue(store *file, const invitation_terms *terms, int64_t time_ms, invitation *issued, fault *why);

typedef struct open_invitation {
    invitation_id id;
    invitation_terms terms;
} open_invitation;

typedef struct open_invitations {
    open_invitation *items;
    size_t count, capacity;
} open_invitations;

/* The first to expire comes first. Free `items`, also after a failure. */
status invitations_list(store *file, int64_t time_ms, open_invitations *out, fault *why);

/* `short_id` is the record_key of an id, or NULL for all of them. */
status invitations_withdraw(store *file, const uint64_t *short_id, size_t *count, fault *why);
status invitations_withdraw_by(store *file, const public_key *issuer, fault *why);

/* Turns what a key holds into what it would with the invitation. One that it has used before changes nothing,
 * and succeeds. */
status invitations_review(store *file, bytes secret, int64_t time_ms, grant *held, fault *why);

/* Saves the outcome of a review, if it changed anything, and the invitation is then gone. */
status invitations_spend(roster *people, const public_key *key, grant reviewed, fault *why);

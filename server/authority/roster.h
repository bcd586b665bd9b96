/* Everyone whom a world knows: keys with their names, roles and bans. It is all in memory; the world file follows. */
#pragma once

#include "base/bounds.h"
#include "base/list.h"
#include "base/map.h"
#include "base/workers.h"
#include "net/invitation.h"
#include "net/message.h"
#include "store/access_store.h"
#include "store/store.h"

typedef struct roster roster;

/* What admins and invitations have decided about a key. */
typedef struct grant {
    role rights; /* ROLE_NONE for a guest */
    bool is_banned;
    invitation_id last_invitation;
} grant;

static inline bool grant_makes_member(grant granted) {
    return granted.rights != ROLE_NONE || granted.is_banned;
}

typedef struct person {
    public_key key;
    grant granted;
    char *names[PERSON_MAX_NAMES]; /* the latest first */
    int64_t seen_day;
    size_t connections;

    list_node of_absent_guests, of_unsaved;
} person;

/* If `threaded`, names are saved on a thread of their own. */
status roster_load(store *file, bool threaded, uint64_t salt, roster **out, fault *why);

/* Saves the last names, and waits for that. */
void roster_destroy(roster *self);
void roster_tick(roster *self, uint64_t now_ms);

/* NULL for a stranger. A guest who is not connected may be forgotten by any call that changes the roster. */
person *roster_get(const roster *self, const public_key *key);
grant roster_grant_of(const roster *self, const public_key *key);

/* By any of their names, or by 8 to 64 digits of their key. */
status roster_find(const roster *self, const char *user, person **out, fault *why);

/* Each in turn, then NULL. Start `*cursor` at 0. */
const person *roster_next(const roster *self, size_t *cursor);

typedef struct person_name {
    char text[PERSON_NAME_MAX_BYTES + 1];
} person_name;

/* The latest name, or digits of the key. */
person_name roster_name_of(const roster *self, const public_key *key);

/* The name that a key gets when it asks for `wanted`, which may be empty. Fails if that is someone else's. */
status roster_choose_name(const roster *self, const public_key *key, const char *wanted, person_name *out, fault *why);

/* Count a connection, which takes a name that was just chosen, and its end. */
person *roster_enter(roster *self, const public_key *key, const person_name *name, int64_t time_ms);
void roster_leave(roster *self, person *leaving);

/* Both wait for the disk, and change nothing on failure. Whoever is forgotten lasts until the next tick at least.
 * `along` is optional, and saved in the same transaction. */
status roster_grant(roster *self, const public_key *key, grant given, const access_record *along, fault *why);
status roster_forget(roster *self, person *forgotten, fault *why);

#include "authority/roster_state.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#define HEX_DIGITS "0123456789abcdef"
#define UNNAMED "user-"
enum { KEY_MIN_DIGITS = 8, MS_PER_DAY = 86400000 };

static uint64_t hash_key(const roster *self, const public_key *key) {
    return XXH3_64bits_withSeed(key->bytes, KEY_BYTES, self->salt);
}

/* Names that differ only in case or in blanks are one name. */
static uint64_t hash_name(const roster *self, const char *name) {
    SCOPED(buffer) bare = {0};
    text_append_bare(&bare, name);
    return XXH3_64bits_withSeed(bare.data, bare.size, self->salt);
}

static uint64_t hash_spelling(const roster *self, const char *name) {
    return XXH3_64bits_withSeed(name, strlen(name), ~self->salt);
}

/* Two people may have stored names that were told apart then, and fold alike now. Each keeps their own spelling. */
static person *owner_of_name(const roster *self, const char *name) {
    person *owner = map_get(&self->by_name, hash_spelling(self, name));
    return owner ? owner : map_get(&self->by_name, hash_name(self, name));
}

person *roster_get(const roster *self, const public_key *key) {
    person *found = map_get(&self->by_key, hash_key(self, key));
    return found && public_key_equals(&found->key, key) ? found : NULL;
}

grant roster_grant_of(const roster *self, const public_key *key) {
    const person *known = roster_get(self, key);
    return known ? known->granted : (grant){0};
}

person *roster_get_or_add(roster *self, const public_key *key) {
    person *found = roster_get(self, key);
    if (found) return found;
    found = memory_alloc(1, sizeof *found);
    found->key = *key;
    map_put(&self->by_key, hash_key(self, key), found);
    return found;
}

static void release_name(roster *self, const person *owner, char **name) {
    if (!*name) return;
    const uint64_t hashes[] = {hash_spelling(self, *name), hash_name(self, *name)};
    for (size_t i = 0; i < COUNT_OF(hashes); i++) {
        if (map_get(&self->by_name, hashes[i]) == owner) map_remove(&self->by_name, hashes[i]);
    }
    free(*name);
    *name = NULL;
}

void roster_put_name_first(roster *self, person *owner, const char *name) {
    uint64_t hash = hash_name(self, name);
    size_t place = 0;
    while (place < PERSON_MAX_NAMES - 1 && owner->names[place] && hash_name(self, owner->names[place]) != hash) place++;
    release_name(self, owner, &owner->names[place]);
    memmove(owner->names + 1, owner->names, place * sizeof *owner->names);
    owner->names[0] = memory_copy_text(name);
    map_put(&self->by_name, hash_spelling(self, name), owner);
    if (!map_get(&self->by_name, hash)) map_put(&self->by_name, hash, owner);
}

void roster_release_names(roster *self, person *owner) {
    for (size_t i = 0; i < PERSON_MAX_NAMES; i++) release_name(self, owner, &owner->names[i]);
    list_append(&self->unsaved, &owner->of_unsaved, owner);
}

void roster_file_away(roster *self, person *changed) {
    list_remove(&changed->of_absent_guests);
    if (changed->connections || grant_makes_member(changed->granted)) return;
    if (changed->names[0])
        list_append(&self->absent_guests, &changed->of_absent_guests, changed);
    else if (!changed->of_unsaved.owner)
        free(map_remove(&self->by_key, hash_key(self, &changed->key)));
    if (self->absent_guests.count > ROSTER_MAX_GUESTS) roster_release_names(self, list_take(&self->absent_guests));
}

void roster_set_grant(roster *self, person *changed, grant given) {
    self->member_count -= grant_makes_member(changed->granted);
    self->member_count += grant_makes_member(given);
    changed->granted = given;
}

const person *roster_next(const roster *self, size_t *cursor) {
    return map_next(&self->by_key, cursor);
}

static bool is_key_digits(const char *bare) {
    return strlen(bare) >= KEY_MIN_DIGITS && !bare[strspn(bare, HEX_DIGITS)];
}

static bool key_starts_with(const public_key *key, const char *digits) {
    return strncmp(public_key_text(key).text, digits, strlen(digits)) == 0;
}

static bool is_shared_name(const roster *self, const char *name) {
    if (map_get(&self->by_name, hash_spelling(self, name))) return false;
    uint64_t hash = hash_name(self, name);
    size_t count = 0, cursor = 0;
    for (const person *each; (each = roster_next(self, &cursor));) {
        for (size_t i = 0; i < PERSON_MAX_NAMES && each->names[i]; i++)
            count += hash_name(self, each->names[i]) == hash;
    }
    return count > 1;
}

status roster_find(const roster *self, const char *user, person **out, fault *why) {
    if (owner_of_name(self, user) && is_shared_name(self, user))
        return FAIL(why, STATUS_INVALID, "several people have a name like \"%s\"; spell it as `members` does", user);
    SCOPED(buffer) bare = {0};
    text_append_bare(&bare, user);
    *out = owner_of_name(self, user);
    size_t count = *out != NULL, cursor = 0;
    for (person *each; is_key_digits(buffer_text(&bare)) && (each = map_next(&self->by_key, &cursor));) {
        if (key_starts_with(&each->key, buffer_text(&bare))) *out = each, count++;
    }
    if (count > 1) return FAIL(why, STATUS_INVALID, "several keys start with %s; give more digits", user);
    return count ? STATUS_OK
                 : FAIL(why, STATUS_NOT_FOUND, "nobody named \"%s\" has been here; `members` lists who has", user);
}

person_name roster_name_of(const roster *self, const public_key *key) {
    const person *known = roster_get(self, key);
    person_name name;
    if (known && known->names[0])
        snprintf(name.text, sizeof name.text, "%s", known->names[0]);
    else
        snprintf(name.text, sizeof name.text, "%.16s", public_key_text(key).text);
    return name;
}

/* Nobody may be mistaken for the server, or for another key. */
static bool is_reserved(const char *name, const public_key *key) {
    SCOPED(buffer) text = {0};
    text_append_bare(&text, name);
    const char *bare = buffer_text(&text),
               *digits = strncmp(bare, UNNAMED, strlen(UNNAMED)) ? "" : bare + strlen(UNNAMED);
    return !*bare || strcmp(bare, "server") == 0 || is_key_digits(bare) ||
           (is_key_digits(digits) && !key_starts_with(key, digits));
}

static bool is_someone_elses(const roster *self, const char *name, const public_key *key) {
    const person *owner = owner_of_name(self, name);
    return owner && !public_key_equals(&owner->key, key);
}

status roster_choose_name(const roster *self, const public_key *key, const char *wanted, person_name *out, fault *why) {
    const person *known = roster_get(self, key);
    if (!*wanted && known && known->names[0]) wanted = known->names[0];
    snprintf(out->text, sizeof out->text, "%s", wanted);
    for (int digits = KEY_MIN_DIGITS; !*wanted && digits <= 2 * KEY_MIN_DIGITS; digits *= 2) {
        snprintf(out->text, sizeof out->text, UNNAMED "%.*s", digits, public_key_text(key).text);
        if (!is_someone_elses(self, out->text, key)) break;
    }
    text_make_printable(out->text);
    if (is_reserved(out->text, key))
        return FAIL(why, STATUS_DENIED, "\"%s\" cannot be a person's name; choose another with --name", out->text);
    if (known && known->connections && known->names[PERSON_MAX_NAMES - 1] && !owner_of_name(self, out->text))
        return FAIL(why, STATUS_DENIED, "your key has %d names; it can take another only while it is not connected",
                    PERSON_MAX_NAMES);
    if (!is_someone_elses(self, out->text, key)) return STATUS_OK;
    return FAIL(why, STATUS_DENIED,
                "the name \"%s\" belongs to another key; choose another with --name. If it was yours, an admin can "
                "free it with `forget`",
                out->text);
}

person *roster_enter(roster *self, const public_key *key, const person_name *name, int64_t time_ms) {
    person *entering = roster_get_or_add(self, key);
    if (!entering->names[0] || strcmp(entering->names[0], name->text) != 0 ||
        entering->seen_day != time_ms / MS_PER_DAY)
        list_append(&self->unsaved, &entering->of_unsaved, entering);
    roster_put_name_first(self, entering, name->text);
    entering->seen_day = time_ms / MS_PER_DAY;
    entering->connections++;
    roster_file_away(self, entering);
    return entering;
}

void roster_leave(roster *self, person *leaving) {
    leaving->connections--;
    roster_file_away(self, leaving);
}

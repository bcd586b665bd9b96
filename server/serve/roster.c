#include "serve/roster.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#define HEX_DIGITS "0123456789abcdef"
#define UNNAMED "user-"
enum { KEY_MIN_DIGITS = 8, SAVE_INTERVAL_MS = 250, RETRY_INTERVAL_MS = 10000, MS_PER_DAY = 86400000 };

struct roster {
    store *file;
    importer *background;
    uint64_t salt;
    map by_key, by_name;
    list absent_guests; /* whoever has been away longest comes first */
    list unsaved;
    size_t member_count;
    uint64_t save_due_ms;
    bool is_saving, has_failed_to_save;
};

static bytes key_bytes(const public_key *key) {
    return (bytes){key->bytes, KEY_BYTES};
}

static uint64_t hash_key(const roster *self, const public_key *key) {
    return XXH3_64bits_withSeed(key->bytes, KEY_BYTES, self->salt);
}

/* Names that differ only in case or in blanks are one name. */
static uint64_t hash_name(const roster *self, const char *name) {
    buffer bare = {0};
    text_append_bare(&bare, name);
    uint64_t hash = XXH3_64bits_withSeed(bare.data, bare.size, self->salt);
    buffer_free(&bare);
    return hash;
}

static bool is_member(grant granted) {
    return granted.rights != ROLE_NONE || granted.is_banned;
}

person *roster_get(const roster *self, const public_key *key) {
    person *found = map_get(&self->by_key, hash_key(self, key));
    return found && public_key_equals(&found->key, key) ? found : NULL;
}

grant roster_grant_of(const roster *self, const public_key *key) {
    const person *known = roster_get(self, key);
    return known ? known->granted : (grant){0};
}

static person *get_or_add(roster *self, const public_key *key) {
    person *found = roster_get(self, key);
    if (found) return found;
    found = memory_alloc(1, sizeof *found);
    found->key = *key;
    map_put(&self->by_key, hash_key(self, key), found);
    return found;
}

static void release_name(roster *self, char **name) {
    if (*name) map_remove(&self->by_name, hash_name(self, *name));
    free(*name);
    *name = NULL;
}

/* The name is free, or theirs already. */
static void put_name_first(roster *self, person *owner, const char *name) {
    uint64_t hash = hash_name(self, name);
    size_t place = 0;
    while (place < PERSON_MAX_NAMES - 1 && owner->names[place] && hash_name(self, owner->names[place]) != hash) place++;
    release_name(self, &owner->names[place]);
    memmove(owner->names + 1, owner->names, place * sizeof *owner->names);
    owner->names[0] = memory_copy_text(name);
    map_put(&self->by_name, hash, owner);
}

static void release_names(roster *self, person *owner) {
    for (size_t i = 0; i < PERSON_MAX_NAMES; i++) release_name(self, &owner->names[i]);
    list_append(&self->unsaved, &owner->of_unsaved, owner);
}

/* Call whenever a person has changed. It frees one of whom nothing is left to keep. */
static void file_away(roster *self, person *changed) {
    list_remove(&changed->of_absent_guests);
    if (changed->connections || is_member(changed->granted)) return;
    if (changed->names[0])
        list_append(&self->absent_guests, &changed->of_absent_guests, changed);
    else if (!changed->of_unsaved.owner)
        free(map_remove(&self->by_key, hash_key(self, &changed->key)));
    if (self->absent_guests.count > ROSTER_MAX_GUESTS) release_names(self, list_take(&self->absent_guests));
}

static void set_grant(roster *self, person *changed, grant given) {
    self->member_count -= is_member(changed->granted);
    self->member_count += is_member(given);
    changed->granted = given;
}

static person *owner_of(roster *self, const access_record *record) {
    public_key key;
    if (record->key.size != KEY_BYTES) return NULL;
    memcpy(key.bytes, record->key.data, KEY_BYTES);
    return get_or_add(self, &key);
}

static void load_grant(void *context, const access_record *record) {
    person *owner = owner_of(context, record);
    if (!owner) return;
    wire_reader in = wire_open(record->data);
    grant read = {.rights = (role)wire_read_unsigned(&in, ROLE_COUNT - 1)};
    read.is_banned = wire_read_unsigned(&in, 1);
    bytes last = wire_read_raw(&in, wire_has_more(&in) ? INVITATION_ID_BYTES : 0);
    if (last.size) memcpy(read.last_invitation.bytes, last.data, last.size);
    set_grant(context, owner, wire_finish(&in) ? read : (grant){.is_banned = true});
    if (!wire_finish(&in))
        log_line(LOG_ERROR, "the role of key %.16s is damaged, so it counts as banned",
                 public_key_text(&owner->key).text);
}

static void load_names(void *context, const access_record *record) {
    roster *self = context;
    person *owner = owner_of(self, record);
    if (!owner) return;
    wire_reader in = wire_open(record->data);
    owner->seen_day = wire_read_range(&in, INT32_MIN, INT32_MAX);
    while (wire_has_more(&in)) {
        person_name name;
        snprintf(name.text, sizeof name.text, "%s", wire_read_text(&in, PERSON_NAME_MAX_BYTES));
        text_make_printable(name.text);
        if (*name.text && !map_get(&self->by_name, hash_name(self, name.text))) put_name_first(self, owner, name.text);
    }
}

static int compare_seen(const void *a, const void *b) {
    int64_t first = (*(person *const *)a)->seen_day, second = (*(person *const *)b)->seen_day;
    return (first > second) - (first < second);
}

status roster_load(store *file, importer *background, uint64_t salt, roster **out, fault *why) {
    roster *self = *out = memory_alloc(1, sizeof *self);
    *self = (roster){file, background, .salt = salt};
    TRY(access_store_walk(file, ACCESS_GRANT, load_grant, self, why));
    TRY(access_store_walk(file, ACCESS_NAMES, load_names, self, why));
    size_t count = self->by_key.count, cursor = 0;
    person **all = memory_alloc(count + 1, sizeof *all);
    for (size_t i = 0; i < count; i++) all[i] = map_next(&self->by_key, &cursor);
    qsort(all, count, sizeof *all, compare_seen);
    for (size_t i = 0; i < count; i++) file_away(self, all[i]);
    free(all);
    return STATUS_OK;
}

static void write_names(const person *owner, buffer *out) {
    if (owner->names[0]) wire_write_signed(out, owner->seen_day);
    for (size_t i = PERSON_MAX_NAMES; i-- > 0;) {
        if (owner->names[i]) wire_write_text(out, owner->names[i]);
    }
}

typedef struct name_batch {
    roster *owner;
    size_t count;
    public_key *keys;
    buffer *contents;
    status result;
    fault why;
} name_batch;

static name_batch *take_unsaved(roster *self) {
    name_batch *batch = memory_alloc(1, sizeof *batch);
    size_t count = self->unsaved.count;
    *batch = (name_batch){self, count, memory_alloc(count, sizeof(public_key)),
                          .contents = memory_alloc(count, sizeof(buffer))};
    for (size_t i = 0; i < count; i++) {
        person *each = list_take(&self->unsaved);
        batch->keys[i] = each->key;
        write_names(each, &batch->contents[i]);
        if (!each->names[0]) file_away(self, each);
    }
    return batch;
}

static void save_batch(void *context) {
    name_batch *batch = context;
    access_record *records = memory_alloc(batch->count, sizeof *records);
    for (size_t i = 0; i < batch->count; i++)
        records[i] = (access_record){ACCESS_NAMES, key_bytes(&batch->keys[i]), buffer_bytes(&batch->contents[i])};
    batch->result = access_store_save(batch->owner->file, records, batch->count, &batch->why);
    free(records);
}

static void finish_batch(void *context, bool is_abandoned) {
    name_batch *batch = context;
    roster *self = batch->owner;
    bool failed = batch->result != STATUS_OK && !is_abandoned;
    if (failed && !self->has_failed_to_save) log_line(LOG_WARNING, "cannot save names: %s", batch->why.text);
    if (failed) self->save_due_ms += RETRY_INTERVAL_MS;
    for (size_t i = 0; i < batch->count; i++) {
        person *each = failed ? roster_get(self, &batch->keys[i]) : NULL;
        if (each) list_append(&self->unsaved, &each->of_unsaved, each);
        buffer_free(&batch->contents[i]);
    }
    self->has_failed_to_save = failed;
    self->is_saving = false;
    free(batch->contents);
    free(batch->keys);
    free(batch);
}

void roster_tick(roster *self, uint64_t now_ms) {
    if (!self->unsaved.count || self->is_saving || now_ms < self->save_due_ms) return;
    self->is_saving = true;
    self->save_due_ms = now_ms + SAVE_INTERVAL_MS;
    importer_call(self->background, (import_call){save_batch, finish_batch, take_unsaved(self)});
}

static void free_person(void *item) {
    for (size_t i = 0; i < PERSON_MAX_NAMES; i++) free(((person *)item)->names[i]);
    free(item);
}

void roster_destroy(roster *self) {
    if (!self) return;
    if (self->unsaved.count) {
        name_batch *last = take_unsaved(self);
        save_batch(last);
        finish_batch(last, false);
    }
    map_free(&self->by_name, NULL);
    map_free(&self->by_key, free_person);
    free(self);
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

status roster_find(const roster *self, const char *user, person **out, fault *why) {
    buffer bare = {0};
    text_append_bare(&bare, user);
    *out = map_get(&self->by_name, hash_name(self, user));
    size_t count = *out != NULL, cursor = 0;
    for (person *each; is_key_digits(buffer_text(&bare)) && (each = map_next(&self->by_key, &cursor));) {
        if (key_starts_with(&each->key, buffer_text(&bare))) *out = each, count++;
    }
    buffer_free(&bare);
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
    buffer text = {0};
    text_append_bare(&text, name);
    const char *bare = buffer_text(&text),
               *digits = strncmp(bare, UNNAMED, strlen(UNNAMED)) ? "" : bare + strlen(UNNAMED);
    bool reserved = !*bare || strcmp(bare, "server") == 0 || is_key_digits(bare) ||
                    (is_key_digits(digits) && !key_starts_with(key, digits));
    buffer_free(&text);
    return reserved;
}

static bool is_someone_elses(const roster *self, const char *name, const public_key *key) {
    const person *owner = map_get(&self->by_name, hash_name(self, name));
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
    if (known && known->connections && known->names[PERSON_MAX_NAMES - 1] &&
        !map_get(&self->by_name, hash_name(self, out->text)))
        return FAIL(why, STATUS_DENIED, "your key has %d names; it can take another only while it is not connected",
                    PERSON_MAX_NAMES);
    if (!is_someone_elses(self, out->text, key)) return STATUS_OK;
    return FAIL(why, STATUS_DENIED,
                "the name \"%s\" belongs to another key; choose another with --name. If it was yours, an admin can "
                "free it with `forget`",
                out->text);
}

person *roster_enter(roster *self, const public_key *key, const person_name *name, int64_t time_ms) {
    person *entering = get_or_add(self, key);
    if (!entering->names[0] || strcmp(entering->names[0], name->text) != 0 ||
        entering->seen_day != time_ms / MS_PER_DAY)
        list_append(&self->unsaved, &entering->of_unsaved, entering);
    put_name_first(self, entering, name->text);
    entering->seen_day = time_ms / MS_PER_DAY;
    entering->connections++;
    file_away(self, entering);
    return entering;
}

void roster_leave(roster *self, person *leaving) {
    leaving->connections--;
    file_away(self, leaving);
}

status roster_grant(roster *self, const public_key *key, grant given, const access_record *along, fault *why) {
    if (self->member_count >= ROSTER_MAX_MEMBERS && is_member(given) && !is_member(roster_grant_of(self, key)))
        return FAIL(why, STATUS_LIMIT, "%d people have a role or a ban; `forget` some first", ROSTER_MAX_MEMBERS);
    buffer content = {0};
    if (is_member(given)) {
        wire_write_unsigned(&content, given.rights);
        wire_write_unsigned(&content, given.is_banned);
        buffer_append(&content, given.last_invitation.bytes, INVITATION_ID_BYTES);
    }
    access_record records[2] = {{ACCESS_GRANT, key_bytes(key), buffer_bytes(&content)}};
    if (along) records[1] = *along;
    status result = access_store_save(self->file, records, along ? 2 : 1, why);
    buffer_free(&content);
    TRY(result);
    person *changed = get_or_add(self, key);
    set_grant(self, changed, given);
    file_away(self, changed);
    return STATUS_OK;
}

status roster_forget(roster *self, person *forgotten, fault *why) {
    bytes key = key_bytes(&forgotten->key);
    TRY(access_store_save(self->file, (access_record[]){{ACCESS_GRANT, key, {0}}, {ACCESS_NAMES, key, {0}}}, 2, why));
    set_grant(self, forgotten, (grant){0});
    release_names(self, forgotten); /* saved once more, in case an older batch is under way */
    file_away(self, forgotten);
    return STATUS_OK;
}

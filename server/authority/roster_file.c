/* The roster's side of the world file. Grants are saved before they count, and names a moment after. */
#include "authority/roster_state.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum { SAVE_INTERVAL_MS = 250, RETRY_INTERVAL_MS = 10000 };

static bytes key_bytes(const public_key *key) {
    return (bytes){key->bytes, KEY_BYTES};
}

static person *owner_of(roster *self, const access_record *record) {
    public_key key;
    if (record->key.size != KEY_BYTES) return NULL;
    memcpy(key.bytes, record->key.data, KEY_BYTES);
    return roster_get_or_add(self, &key);
}

static void load_grant(void *context, const access_record *record) {
    person *owner = owner_of(context, record);
    if (!owner) return;
    wire_reader in = wire_open(record->data);
    grant read = {.rights = (role)wire_read_unsigned(&in, ROLE_COUNT - 1)};
    read.is_banned = wire_read_unsigned(&in, 1);
    bytes last = wire_read_raw(&in, wire_has_more(&in) ? INVITATION_ID_BYTES : 0);
    if (last.size) memcpy(read.last_invitation.bytes, last.data, last.size);
    roster_set_grant(context, owner, wire_finish(&in) ? read : (grant){.is_banned = true});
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
        if (*name.text) roster_put_name_first(self, owner, name.text);
    }
}

static int compare_seen(const void *a, const void *b) {
    int64_t first = (*(person *const *)a)->seen_day, second = (*(person *const *)b)->seen_day;
    return (first > second) - (first < second);
}

static void save_batch(job *work, void *scratch);

status roster_load(store *file, bool threaded, uint64_t salt, roster **out, fault *why) {
    roster *self = *out = memory_alloc(1, sizeof *self);
    *self = (roster){file, workers_create(&(workers_desc){threaded, .run = save_batch}), .salt = salt};
    TRY(access_store_walk(file, ACCESS_GRANT, load_grant, self, why));
    TRY(access_store_walk(file, ACCESS_NAMES, load_names, self, why));
    person **all = map_sort_values(&self->by_key, compare_seen);
    for (person **each = all; *each; each++) roster_file_away(self, *each);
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
    job base;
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
    *batch = (name_batch){
        .owner = self, count, memory_alloc(count, sizeof(public_key)), .contents = memory_alloc(count, sizeof(buffer))};
    for (size_t i = 0; i < count; i++) {
        person *each = list_take(&self->unsaved);
        batch->keys[i] = each->key;
        write_names(each, &batch->contents[i]);
        if (!each->names[0]) roster_file_away(self, each);
    }
    return batch;
}

static void save_batch(job *work, void *scratch) {
    (void)scratch;
    name_batch *batch = (name_batch *)work;
    SCOPED_MEMORY access_record *records = memory_alloc(batch->count, sizeof *records);
    for (size_t i = 0; i < batch->count; i++)
        records[i] = (access_record){ACCESS_NAMES, key_bytes(&batch->keys[i]), buffer_bytes(&batch->contents[i])};
    batch->result = access_store_save(batch->owner->file, records, batch->count, &batch->why);
}

static void finish_batch(name_batch *batch) {
    roster *self = batch->owner;
    bool failed = batch->result != STATUS_OK;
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
    for (job *done; (done = workers_collect(self->background));) finish_batch((name_batch *)done);
    if (!self->unsaved.count || self->is_saving || now_ms < self->save_due_ms) return;
    self->is_saving = true;
    self->save_due_ms = now_ms + SAVE_INTERVAL_MS;
    workers_submit(self->background, &take_unsaved(self)->base);
}

static void free_person(void *item) {
    for (size_t i = 0; i < PERSON_MAX_NAMES; i++) free(((person *)item)->names[i]);
    free(item);
}

void roster_destroy(roster *self) {
    if (!self) return;
    for (job *done; (done = workers_await(self->background));) finish_batch((name_batch *)done);
    if (self->unsaved.count) workers_submit(self->background, &take_unsaved(self)->base);
    for (job *done; (done = workers_await(self->background));) finish_batch((name_batch *)done);
    workers_destroy(self->background);
    map_free(&self->by_name, NULL);
    map_free(&self->by_key, free_person);
    free(self);
}

status roster_grant(roster *self, const public_key *key, grant given, const access_record *along, fault *why) {
    if (self->member_count >= ROSTER_MAX_MEMBERS && grant_makes_member(given) &&
        !grant_makes_member(roster_grant_of(self, key)))
        return FAIL(why, STATUS_LIMIT, "%d people have a role or a ban; `forget` some first", ROSTER_MAX_MEMBERS);
    SCOPED(buffer) content = {0};
    if (grant_makes_member(given)) {
        wire_write_unsigned(&content, given.rights);
        wire_write_unsigned(&content, given.is_banned);
        buffer_append(&content, given.last_invitation.bytes, INVITATION_ID_BYTES);
    }
    access_record records[2] = {{ACCESS_GRANT, key_bytes(key), buffer_bytes(&content)}};
    if (along) records[1] = *along;
    TRY(access_store_save(self->file, records, along ? 2 : 1, why));
    person *changed = roster_get_or_add(self, key);
    roster_set_grant(self, changed, given);
    roster_file_away(self, changed);
    return STATUS_OK;
}

status roster_forget(roster *self, person *forgotten, fault *why) {
    bytes key = key_bytes(&forgotten->key);
    TRY(access_store_save(self->file, (access_record[]){{ACCESS_GRANT, key, {0}}, {ACCESS_NAMES, key, {0}}}, 2, why));
    roster_set_grant(self, forgotten, (grant){0});
    roster_release_names(self, forgotten); /* saved once more, in case an older batch is under way */
    roster_file_away(self, forgotten);
    return STATUS_OK;
}

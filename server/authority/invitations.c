#include "authority/invitations.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

static bool read_terms(bytes content, invitation_terms *out) {
    wire_reader in = wire_open(content);
    *out = (invitation_terms){.rights = (role)wire_read_unsigned(&in, ROLE_COUNT - 1)};
    out->expires_ms = wire_read_range(&in, INT64_MIN, INT64_MAX);
    out->has_issuer = wire_has_more(&in);
    bytes issuer = wire_read_raw(&in, out->has_issuer ? KEY_BYTES : 0);
    if (issuer.size) memcpy(out->issuer.bytes, issuer.data, issuer.size);
    return wire_finish(&in);
}

/* Those that go, and how many stay. */
typedef struct invite_filter {
    int64_t time_ms;
    const public_key *issuer; /* whose go too; optional */
    const uint64_t *short_id; /* then only that one can go */
    size_t open_count;
    invitation_id *items;
    size_t count, capacity;
} invite_filter;

static void filter_invite(void *context, const access_record *record) {
    invite_filter *self = context;
    invitation_terms terms;
    invitation_id id;
    if (read_terms(record->data, &terms) && terms.expires_ms > self->time_ms &&
        !(self->issuer && terms.has_issuer && public_key_equals(&terms.issuer, self->issuer))) {
        self->open_count++;
    } else if (record->key.size == sizeof id && (!self->short_id || record_key(record->key.data) == *self->short_id)) {
        memcpy(id.bytes, record->key.data, sizeof id);
        ARRAY_PUSH(self, id);
    }
}

static status save_without(store *file, const invite_filter *gone, const access_record *added, fault *why) {
    SCOPED_MEMORY access_record *records = memory_alloc(gone->count + 1, sizeof *records);
    for (size_t i = 0; i < gone->count; i++)
        records[i] = (access_record){ACCESS_INVITE, .key = {gone->items[i].bytes, INVITATION_ID_BYTES}};
    if (added) records[gone->count] = *added;
    return access_store_save(file, records, gone->count + (added != NULL), why);
}

status invitations_issue(store *file, const invitation_terms *terms, int64_t time_ms, invitation *issued, fault *why) {
    identity_random_bytes(issued->secret, sizeof issued->secret);
    invitation_id id = invitation_identify((bytes){issued->secret, sizeof issued->secret});
    SCOPED(buffer) content = {0};
    wire_write_unsigned(&content, terms->rights);
    wire_write_signed(&content, terms->expires_ms);
    if (terms->has_issuer) buffer_append(&content, terms->issuer.bytes, KEY_BYTES);
    invite_filter expired = {.time_ms = time_ms};
    status result = access_store_walk(file, ACCESS_INVITE, filter_invite, &expired, why);
    if (result == STATUS_OK && terms->has_issuer && expired.open_count >= INVITATION_MAX_OPEN)
        result = FAIL(why, STATUS_LIMIT, "%d invitations are open; `uninvite all` withdraws them", INVITATION_MAX_OPEN);
    if (result == STATUS_OK) {
        result = save_without(file, &expired,
                              &(access_record){ACCESS_INVITE, {id.bytes, sizeof id}, buffer_bytes(&content)}, why);
    }
    free(expired.items);
    return result;
}

static status find_terms(store *file, const invitation_id *id, invitation_terms *out, fault *why) {
    SCOPED(buffer) content = {0};
    status result = access_store_get(file, ACCESS_INVITE, (bytes){id->bytes, sizeof *id}, &content, why);
    if (result == STATUS_NOT_FOUND || (result == STATUS_OK && !read_terms(buffer_bytes(&content), out)))
        result =
            FAIL(why, STATUS_DENIED, "the invitation has been used, has expired or was withdrawn; ask for a new one");
    return result;
}

typedef struct listing {
    int64_t time_ms;
    open_invitations *found;
} listing;

static void list_if_open(void *context, const access_record *record) {
    const listing *self = context;
    open_invitation each;
    if (record->key.size != sizeof each.id || !read_terms(record->data, &each.terms)) return;
    memcpy(each.id.bytes, record->key.data, sizeof each.id);
    if (each.terms.expires_ms > self->time_ms) ARRAY_PUSH(self->found, each);
}

static int soonest_first(const void *a, const void *b) {
    const open_invitation *one = a, *other = b;
    if (one->terms.expires_ms != other->terms.expires_ms)
        return one->terms.expires_ms < other->terms.expires_ms ? -1 : 1;
    return memcmp(one->id.bytes, other->id.bytes, sizeof one->id);
}

status invitations_list(store *file, int64_t time_ms, open_invitations *out, fault *why) {
    TRY(access_store_walk(file, ACCESS_INVITE, list_if_open, &(listing){time_ms, out}, why));
    if (out->count) qsort(out->items, out->count, sizeof *out->items, soonest_first);
    return STATUS_OK;
}

status invitations_withdraw(store *file, const uint64_t *short_id, size_t *count, fault *why) {
    invite_filter gone = {INT64_MAX, .short_id = short_id};
    status result = access_store_walk(file, ACCESS_INVITE, filter_invite, &gone, why);
    if (result == STATUS_OK && short_id && !gone.count)
        result = FAIL(why, STATUS_DENIED, "that invitation is not open");
    if (result == STATUS_OK) result = save_without(file, &gone, NULL, why);
    *count = gone.count;
    free(gone.items);
    return result;
}

status invitations_withdraw_by(store *file, const public_key *issuer, fault *why) {
    invite_filter gone = {INT64_MIN, .issuer = issuer};
    status result = access_store_walk(file, ACCESS_INVITE, filter_invite, &gone, why);
    if (result == STATUS_OK && gone.count) result = save_without(file, &gone, NULL, why);
    free(gone.items);
    return result;
}

status invitations_review(store *file, bytes secret, int64_t time_ms, grant *held, fault *why) {
    invitation_id id = invitation_identify(secret);
    if (memcmp(&held->last_invitation, &id, sizeof id) == 0) return STATUS_OK;
    invitation_terms terms = {0};
    TRY(find_terms(file, &id, &terms, why));
    if (terms.expires_ms <= time_ms) return FAIL(why, STATUS_DENIED, "the invitation has expired; ask for a new one");

    /* Only the operator's lifts a ban, so that no admin can lock them out. */
    if (!held->is_banned || !terms.has_issuer) *held = (grant){MAX(held->rights, terms.rights), false, id};
    return STATUS_OK;
}

status invitations_spend(roster *people, const public_key *key, grant reviewed, fault *why) {
    const invitation_id *id = &reviewed.last_invitation;
    if (memcmp(roster_grant_of(people, key).last_invitation.bytes, id->bytes, sizeof *id) == 0) return STATUS_OK;
    return roster_grant(people, key, reviewed, &(access_record){ACCESS_INVITE, .key = {id->bytes, sizeof *id}}, why);
}

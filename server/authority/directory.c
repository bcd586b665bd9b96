#include "authority/directory.h"

#include "authority/invitations.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "net/transport.h"
#include "net/udp_address.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define BANNED_TEXT "you are banned from this server"

struct directory {
    directory_desc desc;
    roster *people;
    size_t client_count;
    uint64_t world_id;
};

status directory_load(const directory_desc *desc, directory **out, fault *why) {
    directory *self = *out = memory_alloc(1, sizeof *self);
    self->desc = *desc;
    return roster_load(desc->file, desc->threaded, desc->salt, &self->people, why);
}

void directory_destroy(directory *self) {
    if (self) roster_destroy(self->people);
    free(self);
}

/* ROLE_NONE if they may not be here. */
static role rights_of(const directory *self, const public_key *key) {
    grant given = roster_grant_of(self->people, key);
    return given.is_banned ? ROLE_NONE : given.rights != ROLE_NONE ? given.rights : self->desc.guest_role;
}

static standing standing_of(const directory *self, const public_key *key) {
    role rights = rights_of(self, key);
    const char *reason =
        roster_grant_of(self->people, key).is_banned ? BANNED_TEXT : "an admin has taken your role away";
    return (standing){true, *key, rights, rights == ROLE_NONE ? reason : NULL};
}

/* A world that cannot be written to is still served; its clients then take it for another after a restart. */
static uint64_t find_world_id(store *file) {
    uint64_t id;
    SCOPED(buffer) stored = {0};
    fault why;
    if (store_get_setting(file, "id", &stored, &why) == STATUS_OK && stored.size == sizeof id) {
        memcpy(&id, stored.data, sizeof id);
    } else {
        identity_random_bytes(&id, sizeof id);
        if (store_put_setting(file, "id", (bytes){(const uint8_t *)&id, sizeof id}, &why) != STATUS_OK)
            log_line(LOG_WARNING, "cannot save the world's id: %s", why.text);
    }
    return id;
}

/* Whoever may not enter learns nothing of the names here, and an invitation is spent only on someone who does enter. */
static status admit(directory *self, query *work, fault *why) {
    const hello_message *hello = &work->from.asked.hello;
    const public_key *key = &work->from.client.person;
    grant given = roster_grant_of(self->people, key);
    if (hello->secret.size) TRY(invitations_review(self->desc.file, hello->secret, work->time_ms, &given, why));
    if (given.is_banned) return FAIL(why, STATUS_DENIED, BANNED_TEXT);
    if (given.rights == ROLE_NONE && self->desc.guest_role == ROLE_NONE)
        return FAIL(why, STATUS_DENIED,
                    "this server takes no guests, and does not know your key; ask for an invitation. If it is your "
                    "own, `terrane-server FILE.world --invite admin` makes one");
    if (self->client_count >= self->desc.max_clients && given.rights != ROLE_ADMIN && !work->has_seat)
        return FAIL(why, STATUS_NETWORK, "%s", transport_refusal_text(REFUSAL_FULL));
    person_name name;
    TRY(roster_choose_name(self->people, key, hello->name, &name, why));
    if (hello->secret.size) TRY(invitations_spend(self->people, key, given, why));
    if (hello->secret.size) work->changed = standing_of(self, key);
    roster_enter(self->people, key, &name, work->time_ms);
    self->client_count++;
    memcpy(work->from.name, name.text, sizeof name.text);
    work->from.rights = rights_of(self, key);
    if (!self->world_id) self->world_id = find_world_id(self->desc.file);
    work->world_id = self->world_id;
    return STATUS_OK;
}

static status note_goodbye(directory *self, query *work, fault *why) {
    (void)why;
    roster_leave(self->people, roster_get(self->people, &work->from.client.person));
    self->client_count--;
    return STATUS_OK;
}

static status pass_time(directory *self, query *work, fault *why) {
    (void)why;
    roster_tick(self->people, work->now_ms);
    return STATUS_OK;
}

static status find_subject(directory *self, query *work, fault *why) {
    person *known = NULL;
    work->from.has_subject = roster_find(self->people, work->from.asked.rollback.user, &known, why) == STATUS_OK;
    if (work->from.has_subject) work->from.subject = known->key;
    return STATUS_OK;
}

static status take_invitation(directory *self, query *work, fault *why) {
    const public_key *key = &work->from.client.person;
    grant given = roster_grant_of(self->people, key);
    TRY(invitations_review(self->desc.file, work->from.asked.join.secret, work->time_ms, &given, why));
    TRY(invitations_spend(self->people, key, given, why));
    work->changed = standing_of(self, key);
    if (work->changed.rights != work->from.rights)
        log_line(LOG_INFO, "%s took an invitation with the role %s", work->from.name, role_name(work->changed.rights));
    return STATUS_OK;
}

/* An address that the admin insists on; else the operator's; else the one that has worked for the admin. */
static const char *choose_address(const directory_desc *desc, const invite_message *asked) {
    if (*asked->address && (asked->insists || !desc->address_is_public)) return asked->address;
    return desc->address ? desc->address : DEFAULT_ADDRESS;
}

static status invite(directory *self, query *work, fault *why) {
    const invite_message *asked = &work->from.asked.invite;
    if (asked->rights == ROLE_NONE)
        return FAIL(why, STATUS_INVALID, "an invitation is for a viewer, an editor or an admin");
    if (!asked->seconds || asked->seconds > (uint64_t)INVITATION_MAX_HOURS * 3600)
        return FAIL(why, STATUS_INVALID, "an invitation lasts from a second to %d hours", INVITATION_MAX_HOURS);
    address_name address;
    TRY(udp_address_spell_out(choose_address(&self->desc, asked), &address, why));
    invitation issued = {.server_key = self->desc.server_key};
    snprintf(issued.address, sizeof issued.address, "%s", address.text);
    invitation_terms terms = {asked->rights, work->time_ms + (int64_t)asked->seconds * 1000, true,
                              work->from.client.person};
    TRY(invitations_issue(self->desc.file, &terms, work->time_ms, &issued, why));
    invitation_write_token(&issued, &work->reply);
    log_line(LOG_INFO, "%s made an invitation with the role %s", work->from.name, role_name(terms.rights));
    return STATUS_OK;
}

static status uninvite(directory *self, query *work, fault *why) {
    const uninvite_message *asked = &work->from.asked.uninvite;
    size_t count = 0;
    TRY(invitations_withdraw(self->desc.file, asked->all ? NULL : &asked->id, &count, why));
    log_line(LOG_INFO, "%s withdrew %zu of the invitations", work->from.name, count);
    buffer_print(&work->reply, "withdrawn %zu\n", count);
    return STATUS_OK;
}

static status list_invitations(directory *self, query *work, fault *why) {
    open_invitations listed = {0};
    status result = invitations_list(self->desc.file, work->time_ms, &listed, why);
    for (size_t i = 0; i < MIN(listed.count, INVITATION_MAX_LISTED); i++) {
        const invitation_terms *terms = &listed.items[i].terms;
        person_name issuer = terms->has_issuer ? roster_name_of(self->people, &terms->issuer) : (person_name){""};
        invitation_record_write(&work->reply, &(invitation_record){record_key(listed.items[i].id.bytes), terms->rights,
                                                                   terms->expires_ms, issuer.text});
    }
    free(listed.items);
    return result;
}

static bool has_other_admin(const roster *people, const public_key *besides) {
    size_t cursor = 0;
    for (const person *each; (each = roster_next(people, &cursor));) {
        if (each->granted.rights == ROLE_ADMIN && !each->granted.is_banned && !public_key_equals(&each->key, besides))
            return true;
    }
    return false;
}

/* A whole key will do for someone who has never been here. */
static status find_key(const roster *people, const char *user, public_key *out, fault *why) {
    if (text_read_hex(user, out->bytes, KEY_BYTES)) return STATUS_OK;
    person *found = NULL;
    TRY(roster_find(people, user, &found, why));
    *out = found->key;
    return STATUS_OK;
}

static status give_role(directory *self, query *work, fault *why) {
    const grant_message *asked = &work->from.asked.grant;
    public_key key;
    TRY(find_key(self->people, asked->user, &key, why));
    if (public_key_equals(&key, &work->from.client.person) && asked->rights != ROLE_ADMIN &&
        !has_other_admin(self->people, &key))
        return FAIL(why, STATUS_DENIED, "you are the only admin; make someone else one first");
    grant given = roster_grant_of(self->people, &key);
    given.rights = asked->rights;
    if (given.rights != ROLE_ADMIN) TRY(invitations_withdraw_by(self->desc.file, &key, why));
    TRY(roster_grant(self->people, &key, given, NULL, why));
    work->changed = standing_of(self, &key);
    log_line(LOG_INFO, "%s gave %s the role %s", work->from.name, roster_name_of(self->people, &key).text,
             role_name(given.rights));
    return STATUS_OK;
}

static status impose(directory *self, sanction kind, const public_key *key, standing *out, fault *why) {
    person *known = roster_get(self->people, key);
    person_name name = roster_name_of(self->people, key);
    grant given = roster_grant_of(self->people, key);
    if (kind == SANCTION_KICK) {
        if (!known || !known->connections) return FAIL(why, STATUS_NOT_FOUND, "%s is not connected", name.text);
        *out = (standing){true, *key, .dismissal = "an admin has kicked you out"};
        return STATUS_OK;
    }
    if (kind != SANCTION_UNBAN) TRY(invitations_withdraw_by(self->desc.file, key, why));
    if (kind == SANCTION_FORGET) {
        if (!known) return FAIL(why, STATUS_NOT_FOUND, "%s has never been here", name.text);
        TRY(protection_drop_keeper(self->desc.areas, self->desc.file, key, why));
        TRY(roster_forget(self->people, known, why));
        *out = (standing){true, *key, .dismissal = "an admin has removed you"};
        return STATUS_OK;
    }
    if (kind == SANCTION_UNBAN && !given.is_banned) return FAIL(why, STATUS_NOT_FOUND, "%s is not banned", name.text);
    given.is_banned = kind == SANCTION_BAN;
    TRY(roster_grant(self->people, key, given, NULL, why));
    *out = standing_of(self, key);
    return STATUS_OK;
}

static status sanction_user(directory *self, query *work, fault *why) {
    static const char *const deeds[SANCTION_COUNT] = {"kicked", "banned", "unbanned", "forgot"};
    const sanction_message *asked = &work->from.asked.sanction;
    public_key key;
    TRY(find_key(self->people, asked->user, &key, why));
    if (public_key_equals(&key, &work->from.client.person)) return FAIL(why, STATUS_DENIED, "%s is you", asked->user);
    person_name name = roster_name_of(self->people, &key);
    TRY(impose(self, asked->kind, &key, &work->changed, why));
    log_line(LOG_INFO, "%s %s %s", work->from.name, deeds[asked->kind], name.text);
    return STATUS_OK;
}

static status list_members(directory *self, query *work, fault *why) {
    (void)why;
    size_t cursor = 0;
    for (const person *each; (each = roster_next(self->people, &cursor));) {
        if (!each->names[0] && !grant_makes_member(each->granted)) continue;
        person_record_write(&work->reply,
                            &(person_record){.name = each->names[0] ? each->names[0] : "",
                                             .rights = each->granted.rights,
                                             .is_you = public_key_equals(&each->key, &work->from.client.person),
                                             .key = record_key(each->key.bytes),
                                             .is_banned = each->granted.is_banned,
                                             .is_away = !each->connections});
    }
    return STATUS_OK;
}

static status read_area(const roster *people, bytes encoded, protected_area *out, fault *why) {
    wire_reader in = wire_open(encoded);
    area_record read = area_record_read(&in);
    if (!wire_finish(&in) || !*out->name || !page_place_is_in_world(read.x0, read.y0) ||
        !page_place_is_in_world(read.x1, read.y1))
        return FAIL(why, STATUS_INVALID, "a protected area needs a name, and two corners within the world");
    out->ground =
        (area){fmin(read.x0, read.x1), fmin(read.y0, read.y1), fmax(read.x0, read.x1), fmax(read.y0, read.y1)};
    for (; out->keeper_count < read.keeper_count; out->keeper_count++)
        TRY(find_key(people, read.keepers[out->keeper_count], &out->keepers[out->keeper_count], why));
    return STATUS_OK;
}

static status protect(directory *self, query *work, fault *why) {
    const message *asked = &work->from.asked;
    bool lifts = asked->type == MESSAGE_UNPROTECT;
    protected_area wanted = {0};
    snprintf(wanted.name, sizeof wanted.name, "%s", asked->protect.name);
    text_make_printable(wanted.name);
    if (!lifts) TRY(read_area(self->people, asked->protect.area, &wanted, why));
    TRY(lifts ? protection_lift(self->desc.areas, self->desc.file, wanted.name, why)
              : protection_set(self->desc.areas, self->desc.file, &wanted, why));
    log_line(LOG_INFO, "%s %s %s", work->from.name, lifts ? "unprotected" : "protected", wanted.name);
    return STATUS_OK;
}

static status list_areas(directory *self, query *work, fault *why) {
    (void)why;
    for (size_t n = 0; n < self->desc.areas->count; n++) {
        const protected_area *each = &self->desc.areas->items[n];
        person_name names[PROTECTION_MAX_KEEPERS];
        area_record row = {each->ground.x0, each->ground.y0, each->ground.x1, each->ground.y1,
                           .keeper_count = each->keeper_count};
        for (size_t i = 0; i < each->keeper_count; i++) {
            names[i] = roster_name_of(self->people, &each->keepers[i]);
            row.keepers[i] = names[i].text;
        }
        wire_write_text(&work->reply, each->name);
        area_record_write(&work->reply, &row);
    }
    return STATUS_OK;
}

static status (*const handlers[MESSAGE_TYPE_COUNT])(directory *self, query *work, fault *why) = {
    [MESSAGE_HELLO] = admit,          [MESSAGE_GOODBYE] = note_goodbye,
    [MESSAGE_SYNC] = pass_time,       [MESSAGE_ROLLBACK] = find_subject,
    [MESSAGE_JOIN] = take_invitation, [MESSAGE_INVITE] = invite,
    [MESSAGE_UNINVITE] = uninvite,    [MESSAGE_INVITATIONS] = list_invitations,
    [MESSAGE_GRANT] = give_role,      [MESSAGE_SANCTION] = sanction_user,
    [MESSAGE_MEMBERS] = list_members, [MESSAGE_PROTECT] = protect,
    [MESSAGE_UNPROTECT] = protect,    [MESSAGE_AREAS] = list_areas,
};

bool directory_answers(message_type type) {
    return handlers[type] != NULL;
}

/* Rights are checked once more, or two admins who demote each other at the same moment would leave none. */
void directory_answer(directory *self, query *asked) {
    message_type type = asked->from.asked.type;
    if (message_rows[type].needs == ROLE_ADMIN && rights_of(self, &asked->from.client.person) != ROLE_ADMIN)
        asked->result = FAIL(&asked->why, STATUS_DENIED, "you are no longer an admin");
    else
        asked->result = handlers[type](self, asked, &asked->why);
}

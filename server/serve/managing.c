/* What admins do about people: invitations, roles, sanctions and protected areas. Each is rare, and is saved at once.
 */
#include "serve/server_state.h"

#include "base/log.h"
#include "base/text.h"
#include "serve/invitations.h"

#include <math.h>
#include <stdio.h>

static store *file_of(const connection *asker) {
    return asker->host->committed.file;
}

static void answer(connection *asker, const message *asked, status result, const fault *why) {
    connection_answer(asker, asked->request, result, 0, result == STATUS_OK ? "" : why->text);
}

static void dismiss(server *host, const person *unwanted, const char *reason) {
    LIST_FOR_EACH (node, &host->connections) {
        if (((connection *)node->item)->who == unwanted) connection_dismiss(node->item, STATUS_DENIED, reason);
    }
}

void managing_follow_grant(server *host, const public_key *key) {
    LIST_FOR_EACH (node, &host->connections) {
        connection *each = node->item;
        if (!each->who || !public_key_equals(&each->who->key, key)) continue;
        role rights = server_rights_of(host, each->who);
        if (rights == ROLE_NONE) {
            connection_dismiss(each, STATUS_DENIED,
                               each->who->granted.is_banned ? BANNED_TEXT : "an admin has taken your role away");
        } else if (rights != each->rights) {
            session_send(each->talk, &(message){.type = MESSAGE_STANDING, .grant.rights = rights});
        }
        if (rights < each->rights) editing_note_departure(each, DEPARTURE_BARRED);
        each->rights = rights;
    }
    host->people_have_changed = true;
}

void managing_join(connection *asker, const message *asked) {
    server *host = asker->host;
    role before = asker->rights;
    grant given = asker->who->granted;
    fault why;
    status result = invitations_review(file_of(asker), asked->join.secret, server_time_ms(host), &given, &why);
    if (result == STATUS_OK) result = invitations_spend(host->people, &asker->who->key, given, &why);
    if (result == STATUS_OK) managing_follow_grant(host, &asker->who->key);
    if (asker->rights != before)
        log_line(LOG_INFO, "%s took an invitation with the role %s", asker->name.text, role_name(asker->rights));
    answer(asker, asked, result, &why);
}

/* An address that the admin insists on; else the operator's; else the one that has worked for the admin. */
static const char *choose_address(const server_desc *desc, const invite_message *asked) {
    if (*asked->address && (asked->insists || !desc->address_is_public)) return asked->address;
    return desc->address ? desc->address : DEFAULT_ADDRESS;
}

static status make_invitation(connection *asker, const invite_message *asked, buffer *token, fault *why) {
    server *host = asker->host;
    if (asked->rights == ROLE_NONE)
        return FAIL(why, STATUS_INVALID, "an invitation is for a viewer, an editor or an admin");
    if (!asked->seconds || asked->seconds > (uint64_t)INVITATION_MAX_HOURS * 3600)
        return FAIL(why, STATUS_INVALID, "an invitation lasts from a second to %d hours", INVITATION_MAX_HOURS);
    address_name address;
    TRY(udp_address_spell_out(choose_address(&host->desc, asked), &address, why));
    invitation issued = {.server_key = host->desc.key.public_half};
    snprintf(issued.address, sizeof issued.address, "%s", address.text);
    int64_t time_ms = server_time_ms(host);
    invitation_terms terms = {asked->rights, time_ms + (int64_t)asked->seconds * 1000, true, asker->who->key};
    TRY(invitations_issue(file_of(asker), &terms, time_ms, &issued, why));
    invitation_write_token(&issued, token);
    log_line(LOG_INFO, "%s made an invitation with the role %s", asker->name.text, role_name(terms.rights));
    return STATUS_OK;
}

void managing_invite(connection *asker, const message *asked) {
    buffer token = {0};
    fault why;
    status result = make_invitation(asker, &asked->invite, &token, &why);
    connection_answer(asker, asked->request, result, 0, result == STATUS_OK ? buffer_text(&token) : why.text);
    buffer_free(&token);
}

void managing_uninvite(connection *asker, const message *asked) {
    size_t count = 0;
    fault why;
    status result =
        invitations_withdraw(file_of(asker), asked->uninvite.all ? NULL : &asked->uninvite.id, &count, &why);
    if (result == STATUS_OK) {
        log_line(LOG_INFO, "%s withdrew %zu of the invitations", asker->name.text, count);
        snprintf(why.text, sizeof why.text, "withdrawn %zu\n", count);
    }
    connection_answer(asker, asked->request, result, 0, why.text);
}

static bool has_other_admin(const roster *people, const person *besides) {
    size_t cursor = 0;
    for (const person *each; (each = roster_next(people, &cursor));) {
        if (each != besides && each->granted.rights == ROLE_ADMIN && !each->granted.is_banned) return true;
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

static status give_role(connection *asker, const grant_message *asked, fault *why) {
    roster *people = asker->host->people;
    public_key key;
    TRY(find_key(people, asked->user, &key, why));
    if (public_key_equals(&key, &asker->who->key) && asked->rights != ROLE_ADMIN &&
        !has_other_admin(people, asker->who))
        return FAIL(why, STATUS_DENIED, "you are the only admin; make someone else one first");
    grant given = roster_grant_of(people, &key);
    given.rights = asked->rights;
    if (given.rights != ROLE_ADMIN) TRY(invitations_withdraw_by(file_of(asker), &key, why));
    TRY(roster_grant(people, &key, given, NULL, why));
    managing_follow_grant(asker->host, &key);
    log_line(LOG_INFO, "%s gave %s the role %s", asker->name.text, roster_name_of(people, &key).text,
             role_name(given.rights));
    return STATUS_OK;
}

void managing_grant(connection *asker, const message *asked) {
    fault why;
    answer(asker, asked, give_role(asker, &asked->grant, &why), &why);
}

static status impose(server *host, sanction kind, const public_key *key, const char *name, fault *why) {
    person *known = roster_get(host->people, key);
    grant given = roster_grant_of(host->people, key);
    if (kind == SANCTION_KICK) {
        if (!known || !known->connections) return FAIL(why, STATUS_NOT_FOUND, "%s is not connected", name);
        dismiss(host, known, "an admin has kicked you out");
        return STATUS_OK;
    }
    store *file = host->committed.file;
    if (kind != SANCTION_UNBAN) TRY(invitations_withdraw_by(file, key, why));
    if (kind == SANCTION_FORGET) {
        if (!known) return FAIL(why, STATUS_NOT_FOUND, "%s has never been here", name);
        TRY(protection_drop_keeper(&host->areas, file, key, why));
        TRY(roster_forget(host->people, known, why));
        dismiss(host, known, "an admin has removed you");
        return STATUS_OK;
    }
    if (kind == SANCTION_UNBAN && !given.is_banned) return FAIL(why, STATUS_NOT_FOUND, "%s is not banned", name);
    given.is_banned = kind == SANCTION_BAN;
    TRY(roster_grant(host->people, key, given, NULL, why));
    managing_follow_grant(host, key);
    return STATUS_OK;
}

void managing_sanction(connection *asker, const message *asked) {
    static const char *const deeds[SANCTION_COUNT] = {"kicked", "banned", "unbanned", "forgot"};
    server *host = asker->host;
    public_key key = {0};
    fault why;
    status result = find_key(host->people, asked->sanction.user, &key, &why);
    if (result == STATUS_OK && public_key_equals(&key, &asker->who->key))
        result = FAIL(&why, STATUS_DENIED, "%s is you", asked->sanction.user);
    person_name name = roster_name_of(host->people, &key);
    if (result == STATUS_OK) result = impose(host, asked->sanction.kind, &key, name.text, &why);
    if (result == STATUS_OK) log_line(LOG_INFO, "%s %s %s", asker->name.text, deeds[asked->sanction.kind], name.text);
    answer(asker, asked, result, &why);
}

void managing_list_members(connection *asker, const message *asked) {
    const roster *people = asker->host->people;
    buffer rows = {0};
    size_t cursor = 0;
    for (const person *each; (each = roster_next(people, &cursor));) {
        if (!each->names[0] && each->granted.rights == ROLE_NONE && !each->granted.is_banned) continue;
        person_record_write(&rows, &(person_record){.name = each->names[0] ? each->names[0] : "",
                                                    .rights = each->granted.rights,
                                                    .is_you = each == asker->who,
                                                    .key = record_key(each->key.bytes),
                                                    .is_banned = each->granted.is_banned,
                                                    .is_away = !each->connections});
    }
    connection_answer_with_data(asker, asked->request, buffer_bytes(&rows));
    buffer_free(&rows);
}

static status protect(connection *asker, const message *asked, fault *why) {
    server *host = asker->host;
    protected_area wanted = {0};
    snprintf(wanted.name, sizeof wanted.name, "%s", asked->protect.name);
    text_make_printable(wanted.name);
    if (asked->type == MESSAGE_UNPROTECT) return protection_lift(&host->areas, file_of(asker), wanted.name, why);
    wire_reader in = wire_open(asked->protect.area);
    area_record read = area_record_read(&in);
    if (!wire_finish(&in) || !*wanted.name || !page_place_is_in_world(read.x0, read.y0) ||
        !page_place_is_in_world(read.x1, read.y1))
        return FAIL(why, STATUS_INVALID, "a protected area needs a name, and two corners within the world");
    wanted.ground =
        (area){fmin(read.x0, read.x1), fmin(read.y0, read.y1), fmax(read.x0, read.x1), fmax(read.y0, read.y1)};
    for (; wanted.keeper_count < read.keeper_count; wanted.keeper_count++)
        TRY(find_key(host->people, read.keepers[wanted.keeper_count], &wanted.keepers[wanted.keeper_count], why));
    return protection_set(&host->areas, file_of(asker), &wanted, why);
}

void managing_protect(connection *asker, const message *asked) {
    fault why;
    status result = protect(asker, asked, &why);
    if (result == STATUS_OK)
        log_line(LOG_INFO, "%s %s %s", asker->name.text, asked->type == MESSAGE_PROTECT ? "protected" : "unprotected",
                 asked->protect.name);
    answer(asker, asked, result, &why);
}

void managing_list_areas(connection *asker, const message *asked) {
    const server *host = asker->host;
    buffer rows = {0};
    for (size_t n = 0; n < host->areas.count; n++) {
        const protected_area *each = &host->areas.items[n];
        person_name names[PROTECTION_MAX_KEEPERS];
        area_record row = {each->ground.x0, each->ground.y0, each->ground.x1, each->ground.y1,
                           .keeper_count = each->keeper_count};
        for (size_t i = 0; i < each->keeper_count; i++) {
            names[i] = roster_name_of(host->people, &each->keepers[i]);
            row.keepers[i] = names[i].text;
        }
        wire_write_text(&rows, each->name);
        area_record_write(&rows, &row);
    }
    connection_answer_with_data(asker, asked->request, buffer_bytes(&rows));
    buffer_free(&rows);
}

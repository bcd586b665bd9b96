/* The part of terrane.h about who may do what. */
#include "stream/client.h"

#include "base/text.h"
#include "net/udp_address.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

_Static_assert((int)TERRANE_FORGET == (int)SANCTION_FORGET && TERRANE_FORGET + 1 == SANCTION_COUNT,
               "terrane.h repeats these");

static bool read_role(const char *word, role lowest, role *out, terrane_error *error) {
    int place = text_find_choice(role_names + lowest, arguments_text(word));
    *out = (role)((int)lowest + place);
    return place >= 0 || error_set(error, TERRANE_ERROR_INVALID, "the role is \"%.80s\"; expected viewer, editor%s",
                                   arguments_text(word), lowest == ROLE_NONE ? ", admin or guest" : " or admin");
}

static bool check_user(const char *user, terrane_error *error) {
    return arguments_check_text("a user", user, PERSON_NAME_MAX_BYTES, error);
}

terrane_request terrane_invite(terrane_client *client, const char *role_word, double hours, const char *address,
                               terrane_error *error) {
    invite_message asked = {.insists = *arguments_text(address) != 0};
    if (hours == 0) hours = INVITATION_DEFAULT_HOURS;
    if (!read_role(role_word, ROLE_VIEWER, &asked.rights, error) ||
        !arguments_check_range("hours", hours, INVITATION_MIN_HOURS, INVITATION_MAX_HOURS, error))
        return 0;
    asked.seconds = (uint64_t)round(hours * 3600);
    address_name given;
    fault why;
    if (asked.insists && udp_address_spell_out(address, &given, &why) != STATUS_OK)
        return error_set(error, TERRANE_ERROR_INVALID, "%s", why.text);
    asked.address = asked.insists ? given.text : client->names.is_on_loopback ? "" : client->info.address;
    return client_send(client, (message){MESSAGE_INVITE, .invite = asked}, error);
}

bool terrane_read_invitation(const char *token, terrane_invitation *out, terrane_error *error) {
    invitation read;
    address_name address;
    fault why;
    if (out->size < offsetof(terrane_invitation, id))
        return error_set(error, TERRANE_ERROR_INVALID, "set the invitation's size to its sizeof");
    if (invitation_read_token(arguments_text(token), &read, &why) != STATUS_OK ||
        udp_address_spell_out(read.address, &address, &why) != STATUS_OK)
        return error_set(error, TERRANE_ERROR_INVALID, "%s", why.text);
    snprintf(out->address, sizeof out->address, "%s", address.text);
    snprintf(out->server_key, sizeof out->server_key, "%s", public_key_text(&read.server_key).text);
    invitation_id id = invitation_identify((bytes){read.secret, sizeof read.secret});
    if (out->size >= sizeof *out) snprintf(out->id, sizeof out->id, "%016" PRIx64, record_key(id.bytes));
    return true;
}

/* A secret goes only to the server that it is for. */
static bool read_own_token(terrane_client *client, const char *token, invitation *out, terrane_error *error) {
    fault why;
    if (invitation_read_token(token, out, &why) != STATUS_OK)
        return error_set(error, TERRANE_ERROR_INVALID, "%s", why.text);
    return client->state == TERRANE_CONNECTING ||
           strcmp(public_key_text(&out->server_key).text, client->info.server_key) == 0 ||
           error_set(error, TERRANE_ERROR_INVALID,
                     "that invitation is to another server, at %s; connect with it, as by --join", out->address);
}

terrane_request terrane_uninvite(terrane_client *client, const char *token, terrane_error *error) {
    invitation_id id = {{0}};
    invitation read;
    if (token && strstr(token, INVITATION_PREFIX)) {
        if (!read_own_token(client, token, &read, error)) return 0;
        id = invitation_identify((bytes){read.secret, sizeof read.secret});
    } else if (token && !text_read_hex(token, id.bytes, INVITATION_SHORT_ID_BYTES)) {
        return error_set(error, TERRANE_ERROR_INVALID,
                         "that is not an invitation; give its token, or the 16 digits that `invitations` lists");
    }
    return client_send(client, (message){MESSAGE_UNINVITE, .uninvite = {!token, record_key(id.bytes)}}, error);
}

terrane_request terrane_invitations(terrane_client *client, terrane_error *error) {
    return client_send(client, (message){.type = MESSAGE_INVITATIONS}, error);
}

terrane_request terrane_join(terrane_client *client, const char *token, terrane_error *error) {
    invitation read;
    if (!read_own_token(client, arguments_text(token), &read, error)) return 0;
    return client_send(client, (message){MESSAGE_JOIN, .join.secret = {read.secret, sizeof read.secret}}, error);
}

terrane_request terrane_set_role(terrane_client *client, const char *user, const char *role_word,
                                 terrane_error *error) {
    message asked = {MESSAGE_GRANT, .grant.user = user};
    return check_user(user, error) && read_role(role_word, ROLE_NONE, &asked.grant.rights, error)
               ? client_send(client, asked, error)
               : 0;
}

terrane_request terrane_sanction_user(terrane_client *client, const char *user, terrane_sanction kind,
                                      terrane_error *error) {
    if ((unsigned)kind >= SANCTION_COUNT) return error_set(error, TERRANE_ERROR_INVALID, "there is no such sanction");
    return check_user(user, error)
               ? client_send(client, (message){MESSAGE_SANCTION, .sanction = {(sanction)kind, user}}, error)
               : 0;
}

terrane_request terrane_members(terrane_client *client, terrane_error *error) {
    return client_send(client, (message){.type = MESSAGE_MEMBERS}, error);
}

static bool check_area_name(const char *name, terrane_error *error) {
    return arguments_check_text("an area's name", name, NAME_MAX_BYTES, error);
}

terrane_request terrane_protect(terrane_client *client, const terrane_area *ground, terrane_error *error) {
    if (!check_area_name(ground->name, error)) return 0;
    if (!page_place_is_in_world(ground->x0, ground->y0) || !page_place_is_in_world(ground->x1, ground->y1))
        return error_set(error, TERRANE_ERROR_INVALID, "an area's corners must be within the world");
    if (ground->keeper_count > PROTECTION_MAX_KEEPERS)
        return error_set(error, TERRANE_ERROR_LIMIT, "an area may have at most %d keepers", PROTECTION_MAX_KEEPERS);
    area_record record = {ground->x0, ground->y0, ground->x1, ground->y1, .keeper_count = ground->keeper_count};
    for (size_t i = 0; i < record.keeper_count; i++) {
        record.keepers[i] = arguments_text(ground->keepers[i]);
        if (!check_user(record.keepers[i], error)) return 0;
    }
    SCOPED(buffer) encoded = {0};
    area_record_write(&encoded, &record);
    return client_send(client, (message){MESSAGE_PROTECT, .protect = {ground->name, buffer_bytes(&encoded)}}, error);
}

terrane_request terrane_unprotect(terrane_client *client, const char *name, terrane_error *error) {
    return check_area_name(name, error) ? client_send(client, (message){MESSAGE_UNPROTECT, .protect.name = name}, error)
                                        : 0;
}

terrane_request terrane_areas(terrane_client *client, terrane_error *error) {
    return client_send(client, (message){.type = MESSAGE_AREAS}, error);
}

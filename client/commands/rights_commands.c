/* Commands about who may do what. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>
#include <time.h>

status command_whoami(call *self) {
    const terrane_info *info = terrane_get_info(self->client);
    const char *const fields[][2] = {{"user", info->user},
                                     {"role", info->role},
                                     {"key", info->key},
                                     {"server", info->address},
                                     {"server_key", info->server_key}};
    for (size_t i = 0; i < COUNT_OF(fields); i++) call_reply(self, fields[i][0], json_string(fields[i][1]));
    return STATUS_OK;
}

static const char *tell_reach(const char *address) {
    bool is_172 = strncmp(address, "172.", 4) == 0 && strtol(address + 4, NULL, 10) / 16 == 1;
    if (strncmp(address, "127.", 4) == 0)
        return ". That address works only on the server's machine; others need a server with --listen 0.0.0.0, and its "
               "address=";
    if (strncmp(address, "10.", 3) == 0 || strncmp(address, "192.168.", 8) == 0 || is_172)
        return ". That address works only on the server's own network; for others, give address=";
    return "";
}

static status read_hours(call *self, double *hours) {
    *hours = INVITATION_DEFAULT_HOURS;
    return call_option_number(self, "hours", INVITATION_MIN_HOURS, INVITATION_MAX_HOURS, hours);
}

static status reply_with_token(call *self) {
    const terrane_result *result = self->result;
    double hours;
    TRY(read_hours(self, &hours));
    call_reply(self, "token", json_string(result->text));
    buffer_print(&self->text, "%s\n", result->text);

    terrane_invitation read = {.size = sizeof read};
    if (!terrane_read_invitation(result->text, &read, &self->error))
        return FAIL(&self->why, STATUS_MALFORMED, "%s", self->error.text);
    call_reply(self, "address", json_string(read.address));
    call_reply(self, "id", json_string(read.id));
    call_note(self, "%s is for one %s, at %s, for %g hours; give the token to `terrane-client --join`%s", read.id,
              self->arguments[0], read.address, hours, tell_reach(read.address));
    return STATUS_OK;
}

status command_invite(call *self) {
    double hours;
    TRY(read_hours(self, &hours));
    const char *address = call_option(self, "address");
    return call_ask(self, terrane_invite(self->client, self->arguments[0], hours, address, &self->error),
                    reply_with_token);
}

static json_t *list_invitation(const terrane_open_invitation *each, buffer *text) {
    char expires[32] = "";
    const struct tm *parts = gmtime(&(time_t){each->expires_ms / 1000});
    if (parts) strftime(expires, sizeof expires, "%Y-%m-%dT%H:%M:%SZ", parts);
    buffer_print(text, "%s  %-6s  until %s  by %s\n", each->id, each->role, expires,
                 *each->issuer ? each->issuer : "terrane-server --invite");
    return json_pack("{ssssssss?}", "id", each->id, "role", each->role, "expires", expires, "by",
                     *each->issuer ? each->issuer : NULL);
}

status command_invitations(call *self) {
    const terrane_result *result = self->result;
    json_t *listed = call_reply(self, "invitations", json_array());
    for (size_t i = 0; i < result->invitation_count; i++)
        json_array_append_new(listed, list_invitation(&result->invitations[i], &self->text));
    if (!result->invitation_count) buffer_print(&self->text, "no invitation is open\n");
    return STATUS_OK;
}

static status count_withdrawn(call *self) {
    call_reply_count(self, "withdrawn", self->result->counter_count ? self->result->counters[0].value : 0);
    return STATUS_OK;
}

status command_uninvite(call *self) {
    const char *token = text_same(self->arguments[0], "all") ? NULL : self->arguments[0];
    return call_ask(self, terrane_uninvite(self->client, token, &self->error), count_withdrawn);
}

status command_join(call *self) {
    return call_ask(self, terrane_join(self->client, self->arguments[0], &self->error), command_whoami);
}

static status reply_with_role(call *self) {
    call_reply(self, "user", json_string(self->arguments[0]));
    call_reply(self, "role", json_string(self->arguments[1]));
    return STATUS_OK;
}

status command_role(call *self) {
    return call_ask(self, terrane_set_role(self->client, self->arguments[0], self->arguments[1], &self->error),
                    reply_with_role);
}

static status reply_with_sanction(call *self) {
    static const char *const deeds[] = {"kicked", "banned", "unbanned", "forgot"};
    call_reply(self, "user", json_string(self->arguments[0]));
    buffer_print(&self->text, "%s %s\n", deeds[self->spec->variant], self->arguments[0]);
    return STATUS_OK;
}

status command_sanction(call *self) {
    return call_ask(
        self,
        terrane_sanction_user(self->client, self->arguments[0], (terrane_sanction)self->spec->variant, &self->error),
        reply_with_sanction);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const terrane_person *)a)->name, ((const terrane_person *)b)->name);
}

status command_members(call *self) {
    const terrane_result *result = self->result;
    SCOPED_MEMORY terrane_person *sorted = memory_alloc(result->person_count + 1, sizeof *sorted);
    for (size_t i = 0; i < result->person_count; i++) sorted[i] = result->people[i];
    qsort(sorted, result->person_count, sizeof *sorted, compare_names);
    json_t *members = call_reply(self, "members", json_array());
    for (const terrane_person *each = sorted; each < sorted + result->person_count; each++) {
        buffer_print(&self->text, "%-20s %s  %s%s\n", each->name, each->key, each->role,
                     each->is_banned ? ", banned"
                     : each->is_you  ? " (you)"
                     : each->is_away ? ""
                                     : ", here");
        json_array_append_new(members, json_pack("{sssssssbsb}", "user", each->name, "key", each->key, "role",
                                                 each->role, "banned", each->is_banned, "here", !each->is_away));
    }
    return STATUS_OK;
}

status command_protect(call *self) {
    enum { FIRST_KEEPER = 5 };
    terrane_area ground = {self->arguments[0], .keepers = self->arguments + FIRST_KEEPER,
                           .keeper_count = self->count - FIRST_KEEPER};
    TRY(call_place(self, 1, &ground.x0, &ground.y0));
    TRY(call_place(self, 3, &ground.x1, &ground.y1));
    return call_ask(self, terrane_protect(self->client, &ground, &self->error), NULL);
}

status command_unprotect(call *self) {
    return call_ask(self, terrane_unprotect(self->client, self->arguments[0], &self->error), NULL);
}

status command_areas(call *self) {
    const terrane_result *result = self->result;
    json_t *areas = call_reply(self, "areas", json_array());
    for (size_t n = 0; n < result->area_count; n++) {
        const terrane_area *each = &result->areas[n];
        json_t *keepers = json_array();
        buffer_print(&self->text, "%-20s %.10g %.10g to %.10g %.10g", each->name, each->x0, each->y0, each->x1,
                     each->y1);
        for (size_t i = 0; i < each->keeper_count; i++) {
            buffer_print(&self->text, "%s%s", i ? ", " : ", kept by ", each->keepers[i]);
            json_array_append_new(keepers, json_string(each->keepers[i]));
        }
        buffer_print(&self->text, "\n");
        json_array_append_new(areas, json_pack("{sss[ffff]so}", "name", each->name, "area", each->x0, each->y0,
                                               each->x1, each->y1, "users", keepers));
    }
    if (!result->area_count) buffer_print(&self->text, "no ground is protected\n");
    return STATUS_OK;
}

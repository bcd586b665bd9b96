#include "commands/invitation_list.h"

#include <time.h>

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
    terrane_error error;
    const terrane_result *result = NULL;
    TRY(call_await(self, terrane_invitations(self->client, &error), &error, &result));
    json_t *listed = json_array();
    for (size_t i = 0; i < result->invitation_count; i++)
        json_array_append_new(listed, list_invitation(&result->invitations[i], &self->text));
    if (!result->invitation_count) buffer_print(&self->text, "no invitation is open\n");
    json_object_set_new(self->reply, "invitations", listed);
    return STATUS_OK;
}

/* Commands about the people in the world. */
#include "commands/command.h"

#include "base/memory.h"

status command_who(call *self) {
    const terrane_result *result = self->result;
    json_t *people = call_reply(self, "people", json_array());
    for (const terrane_person *each = result->people; each < result->people + result->person_count; each++) {
        const terrane_pose *eye = &each->presence.eye;
        buffer_print(&self->text, "%-20s %.8s  %-7s", each->name, each->key, each->role);
        if (each->has_presence) buffer_print(&self->text, " at %.0f %.0f %.0f", eye->x, eye->y, eye->z);
        buffer_print(&self->text, "%s\n", each->is_you ? " (you)" : "");
        json_array_append_new(
            people,
            json_pack("{sssssssbso}", "user", each->name, "key", each->key, "role", each->role, "you", each->is_you,
                      "position",
                      each->has_presence ? command_json_vector((double[]){eye->x, eye->y, eye->z}) : json_null()));
    }
    return STATUS_OK;
}

status command_say(call *self) {
    SCOPED_MEMORY char *line = call_join_arguments(self);
    return call_ask(self, terrane_say(self->client, line, &self->error), NULL);
}

status command_chat(call *self) {
    TRY(call_sync(self));
    json_t *lines = call_reply(self, "lines", json_array());
    for (const terrane_chat *each = terrane_next_chat(self->client, 0); each;
         each = terrane_next_chat(self->client, each->number)) {
        buffer_print(&self->text, "%s: %s\n", each->name, each->text);
        json_array_append_new(lines, json_pack("{ssss}", "user", each->name, "text", each->text));
    }
    if (!json_array_size(lines)) buffer_print(&self->text, "nothing has been said since you connected\n");
    return STATUS_OK;
}

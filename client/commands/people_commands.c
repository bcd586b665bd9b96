/* Commands about the people in the world. */
#include "commands/command.h"

#include "base/text.h"

static status fetch_people(call *self, const terrane_result **out) {
    terrane_error error;
    return call_await(self, terrane_who(self->client, &error), &error, out);
}

status command_who(call *self) {
    const terrane_result *result = NULL;
    TRY(fetch_people(self, &result));
    json_t *people = json_array();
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
    json_object_set_new(self->reply, "people", people);
    return STATUS_OK;
}

status call_find_person(call *self, const char *name, terrane_pose *out) {
    const terrane_result *result = NULL;
    TRY(fetch_people(self, &result));
    bool is_here = false;
    for (const terrane_person *each = result->people; each < result->people + result->person_count; each++) {
        if (each->is_you || !text_same(each->name, name)) continue;
        is_here = true;
        if (each->has_presence) return *out = each->presence.eye, STATUS_OK;
    }
    return FAIL(&self->why, STATUS_NOT_FOUND,
                is_here ? "%.80s has no viewpoint"
                        : "nobody else here is named %.80s; `who` lists them, and a place is X Y",
                name);
}

status command_say(call *self) {
    buffer line = {0};
    for (size_t i = 0; i < self->count; i++) buffer_print(&line, "%s%s", i ? " " : "", self->arguments[i]);
    terrane_error error;
    terrane_request request = terrane_say(self->client, buffer_text(&line), &error);
    buffer_free(&line);
    return call_await(self, request, &error, NULL);
}

status command_chat(call *self) {
    TRY(call_sync(self));
    json_t *lines = json_array();
    for (const terrane_chat *each = terrane_next_chat(self->client, 0); each;
         each = terrane_next_chat(self->client, each->number)) {
        buffer_print(&self->text, "%s: %s\n", each->name, each->text);
        json_array_append_new(lines, json_pack("{ssss}", "user", each->name, "text", each->text));
    }
    if (!json_array_size(lines)) buffer_print(&self->text, "nothing has been said since you connected\n");
    json_object_set_new(self->reply, "lines", lines);
    return STATUS_OK;
}

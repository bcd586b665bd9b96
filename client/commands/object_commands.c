/* Commands on the mission's objects. */
#include "commands/command.h"

#include "base/text.h"

#include <string.h>

static int depth_of(const terrane_client *client, terrane_object object) {
    int depth = 0;
    for (; object.parent; depth++) object = terrane_get_object(client, object.parent);
    return depth;
}

status command_list(call *self) {
    TRY(call_sync(self));
    json_t *objects = call_reply(self, "objects", json_array());
    for (terrane_id id = 0; (id = terrane_next_object(self->client, id));) {
        terrane_object each = terrane_get_object(self->client, id);
        json_array_append_new(objects, json_pack("{sIsssssI}", "id", (json_int_t)id, "class", each.class_name, "name",
                                                 each.name, "parent", (json_int_t)each.parent));
        buffer_print(&self->text, "#%-5u %*s%s%s%s\n", id, 2 * depth_of(self->client, each), "", each.class_name,
                     *each.name ? " " : "", each.name);
    }
    return STATUS_OK;
}

static status list_fields(call *self, terrane_id id) {
    json_t *fields = call_reply(self, "fields", json_object());
    const char *name;
    for (size_t i = 0; (name = terrane_get_field_name(self->client, id, i)); i++) {
        const char *value = terrane_get_field(self->client, id, name, NULL);
        if (!value || json_object_get(fields, name)) continue;
        json_object_set_new(fields, name, json_string(value));
        buffer_print(&self->text, "%s = \"%s\"\n", name, value);
    }
    return STATUS_OK;
}

/* Where a name holds a dot, and both readings would do, the field wins. */
status command_get(call *self) {
    terrane_id id = 0;
    const char *field = NULL;
    TRY(call_sync(self));
    const char *name = self->arguments[0];
    status result = strchr(name, '.') ? call_field(self, name, &id, &field) : call_object(self, name, &id);
    terrane_id whole = terrane_find_object(self->client, name);
    if (whole && (result != STATUS_OK || !field || !terrane_get_field(self->client, id, field, NULL)))
        return list_fields(self, whole);
    TRY(result);
    const char *value = terrane_get_field(self->client, id, field, &self->error);
    if (!value) return FAIL(&self->why, STATUS_NOT_FOUND, "%s", self->error.text);
    call_reply(self, "value", json_string(value));
    buffer_print(&self->text, "%s\n", value);
    return STATUS_OK;
}

status command_delete(call *self) {
    terrane_id id = 0;
    TRY(call_object(self, self->arguments[0], &id));
    return call_edit(self, terrane_delete_object(self->client, id, &self->error), NULL);
}

status command_move(call *self) {
    static const char *const relations[] = {
        [TERRANE_BEFORE] = "before", [TERRANE_AFTER] = "after", [TERRANE_INTO] = "into", NULL};
    int relation = text_find_choice(relations, self->arguments[1]);
    if (relation < 0) return call_misuse(self);
    terrane_id id = 0, other = 0;
    TRY(call_object(self, self->arguments[0], &id));
    TRY(call_object(self, self->arguments[2], &other));
    return call_edit(self, terrane_move_object(self->client, id, (terrane_relation)relation, other, &self->error),
                     NULL);
}

status command_duplicate(call *self) {
    const char *name = self->made_name = self->arguments[1];
    if (!*name) return call_misuse(self);
    terrane_id id = 0;
    TRY(call_object(self, self->arguments[0], &id));
    return call_edit(self, terrane_duplicate_object(self->client, id, name, &self->error), call_reply_object);
}

status command_group(call *self) {
    const char *name = self->made_name = self->arguments[0];
    if (!*name) return call_misuse(self);
    terrane_id members[COMMAND_ANY_COUNT];
    for (size_t i = 1; i < self->count; i++) TRY(call_object(self, self->arguments[i], &members[i - 1]));
    return call_edit(self, terrane_group_objects(self->client, name, members, self->count - 1, &self->error),
                     call_reply_object);
}

/* Commands on the mission's objects. */
#include "commands/command.h"

#include "base/memory.h"

#include <string.h>

static int depth_of(const terrane_client *client, terrane_object object) {
    int depth = 0;
    for (; object.parent; depth++) object = terrane_get_object(client, object.parent);
    return depth;
}

status command_list(call *self) {
    TRY(call_sync(self));
    json_t *objects = json_array();
    for (terrane_id id = 0; (id = terrane_next_object(self->client, id));) {
        terrane_object each = terrane_get_object(self->client, id);
        json_array_append_new(objects, json_pack("{sIsssssI}", "id", (json_int_t)id, "class", each.class_name, "name",
                                                 each.name, "parent", (json_int_t)each.parent));
        buffer_print(&self->text, "#%-5u %*s%s%s%s\n", id, 2 * depth_of(self->client, each), "", each.class_name,
                     *each.name ? " " : "", each.name);
    }
    json_object_set_new(self->reply, "objects", objects);
    return STATUS_OK;
}

/* A name may hold dots, and a field may not. */
static status split_reference(call *self, const char *reference, terrane_id *id, const char **field) {
    const char *dot = strrchr(reference, '.');
    if (!dot || !dot[1]) return call_misuse(self);
    char *name = memory_copy_text(reference);
    name[dot - reference] = 0;
    *field = dot + 1;
    status result = call_object(self, name, id);
    free(name);
    return result;
}

status command_get(call *self) {
    terrane_id id = 0;
    const char *field = NULL;
    TRY(call_sync(self));
    TRY(split_reference(self, self->arguments[0], &id, &field));
    terrane_error error;
    const char *value = terrane_get_field(self->client, id, field, &error);
    if (!value) return FAIL(&self->why, STATUS_NOT_FOUND, "%s", error.text);
    json_object_set_new(self->reply, "value", json_string(value));
    buffer_print(&self->text, "%s\n", value);
    return STATUS_OK;
}

/* The words of a vector need no quotes here, since nothing can follow them. */
static status set_one(call *self) {
    terrane_id id = 0;
    const char *field = NULL;
    TRY(split_reference(self, self->arguments[0], &id, &field));
    buffer joined = {0};
    for (size_t i = 1; i < self->count; i++) buffer_print(&joined, "%s%s", i > 1 ? " " : "", self->arguments[i]);
    const char *value = buffer_text(&joined);
    terrane_error error;
    terrane_request request = terrane_set_fields(self->client, id, &field, &value, 1, &error);
    buffer_free(&joined);
    return call_await_edit(self, request, &error);
}

static status set_several(call *self) {
    terrane_id id = 0;
    TRY(call_object(self, self->arguments[0], &id));
    for (size_t i = 1; i < self->count; i++) {
        if (strchr(self->arguments[i], '=')) continue;
        return FAIL(&self->why, STATUS_INVALID, "\"%.80s\" is not FIELD=VALUE; quote a value that holds spaces",
                    self->arguments[i]);
    }
    size_t count = self->count - 1;
    char **fields = memory_alloc(2 * count, sizeof *fields), **values = fields + count;
    for (size_t i = 0; i < count; i++) {
        fields[i] = memory_copy_text(self->arguments[i + 1]);
        values[i] = fields[i] + strcspn(fields[i], "=");
        *values[i]++ = 0;
    }
    terrane_error error;
    terrane_request request =
        terrane_set_fields(self->client, id, (const char *const *)fields, (const char *const *)values, count, &error);
    for (size_t i = 0; i < count; i++) free(fields[i]);
    free(fields);
    return call_await_edit(self, request, &error);
}

status command_set(call *self) {
    bool names_an_object = terrane_find_object(self->client, self->arguments[0]) || !strchr(self->arguments[0], '.');
    return names_an_object ? set_several(self) : set_one(self);
}

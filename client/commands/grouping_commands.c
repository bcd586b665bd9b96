/* Commands that take several edits of the object tree, and are one step to undo. */
#include "commands/command.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"

typedef struct id_list {
    terrane_id *items;
    size_t count, capacity;
} id_list;

static status move(call *self, terrane_id id, terrane_relation relation, terrane_id other) {
    terrane_error error;
    return call_await_edit(self, terrane_move_object(self->client, id, relation, other, &error), &error);
}

static status await_new(call *self, terrane_request request, const terrane_error *error, const char *name,
                        terrane_id *out) {
    TRY(call_await_edit(self, request, error));
    TRY(call_sync(self));
    return call_object(self, name, out);
}

static bool lies_within(const terrane_client *client, terrane_id id, terrane_id holder) {
    while (id && id != holder) id = terrane_get_object(client, id).parent;
    return id;
}

static status copy_one(call *self, terrane_id id, const char *name, terrane_id *out) {
    terrane_object original = terrane_get_object(self->client, id);
    if (!original.id) return FAIL(&self->why, STATUS_NOT_FOUND, "#%u was deleted while it was being copied", id);
    struct {
        terrane_field *items;
        size_t count, capacity;
    } fields = {0};
    for (terrane_field each; (each = terrane_get_given_field(self->client, id, fields.count)).name;)
        ARRAY_PUSH(&fields, each);
    terrane_error error;
    terrane_request request =
        terrane_new_object(self->client, original.class_name, name, fields.items, fields.count, &error);
    free(fields.items);
    return await_new(self, request, &error, name, out);
}

static status copy_tree(call *self, terrane_id id, const char *name, terrane_relation relation, terrane_id other) {
    terrane_id copy = 0;
    TRY(copy_one(self, id, name, &copy));
    TRY(move(self, copy, relation, other));
    id_list children = {0};
    for (terrane_id at = id; lies_within(self->client, at = terrane_next_object(self->client, at), id);) {
        if (terrane_get_object(self->client, at).parent == id) ARRAY_PUSH(&children, at);
    }
    status result = STATUS_OK;
    for (size_t i = 0; i < children.count && result == STATUS_OK; i++) {
        terrane_object child = terrane_get_object(self->client, children.items[i]);
        char free_name[NAME_MAX_BYTES + 1];
        unsigned number = 2;
        do snprintf(free_name, sizeof free_name, "%.100s_%u", child.id && *child.name ? child.name : "Copy", number++);
        while (terrane_find_object(self->client, free_name));
        result = copy_tree(self, children.items[i], free_name, TERRANE_INTO, copy);
    }
    free(children.items);
    if (result == STATUS_OK) call_reply_count(self, "id", copy); /* the outermost copy's comes last */
    return result;
}

status command_duplicate(call *self) {
    if (!*self->arguments[1]) return call_misuse(self);
    terrane_id id = 0;
    TRY(call_sync(self));
    TRY(call_object(self, self->arguments[0], &id));
    for (terrane_id at = id; lies_within(self->client, at, id); at = terrane_next_object(self->client, at)) {
        terrane_object each = terrane_get_object(self->client, at);
        if (text_same(each.class_name, "BrushLayer"))
            return FAIL(&self->why, STATUS_UNSUPPORTED, "#%u is a brush layer, whose strokes cannot be copied", at);
        if (!each.active)
            return FAIL(&self->why, STATUS_UNSUPPORTED, "#%u lies in an object that is no group, and cannot be copied",
                        at);
    }
    call_begin_step(self);
    status result = copy_tree(self, id, self->arguments[1], TERRANE_AFTER, id);
    call_end_step(self);
    return result;
}

static status gather(call *self, const id_list *members) {
    const char *name = self->arguments[0];
    terrane_error error;
    terrane_id group = 0;
    TRY(await_new(self, terrane_new_object(self->client, "SimGroup", name, NULL, 0, &error), &error, name, &group));
    for (size_t i = 0; i < members->count; i++) {
        if (i == 0) TRY(move(self, group, TERRANE_AFTER, members->items[0]));
        TRY(move(self, members->items[i], TERRANE_INTO, group));
    }
    return STATUS_OK;
}

status command_group(call *self) {
    if (!*self->arguments[0]) return call_misuse(self);
    id_list members = {0};
    status result = call_sync(self);
    for (size_t i = 1; i < self->count && result == STATUS_OK; i++) {
        terrane_id id = 0;
        result = call_object(self, self->arguments[i], &id);
        ARRAY_PUSH(&members, id);
    }
    if (result == STATUS_OK) {
        call_begin_step(self);
        result = gather(self, &members);
        call_end_step(self);
    }
    free(members.items);
    return result;
}

/* `set` and `new`. */
#include "commands/file_upload.h"

#include "base/memory.h"
#include "base/text.h"
#include "mission/object_check.h"

#include <string.h>

typedef struct field_list {
    terrane_field *items; /* each name is owned, and its value lies behind it */
    size_t count, capacity;
    terrane_asset *assets;
    terrane_field_kind *kinds;

    terrane_id target;    /* 0 for a new object */
    char class_name[256]; /* since the object may go during an upload */
    size_t turn;
    file_upload upload;
} field_list;

static void add_field(field_list *self, const char *name, size_t length, const char *value) {
    buffer text = {0};
    buffer_print(&text, "%.*s=%s", (int)length, name, value);
    char *own = buffer_text(&text);
    own[length] = 0;
    ARRAY_PUSH(self, (terrane_field){own, own + length + 1, NULL});
}

static status add_pairs(call *self, size_t first, field_list *fields) {
    for (size_t i = first; i < self->count; i++) {
        const char *word = self->arguments[i], *equals = strchr(word, '=');
        if (!equals)
            return FAIL(&self->why, STATUS_INVALID, "\"%.80s\" is not FIELD=VALUE; quote a value that holds spaces",
                        word);
        add_field(fields, word, (size_t)(equals - word), equals + 1);
    }
    return STATUS_OK;
}

/* All values are checked before the first file is read, so that a typo does not cost an upload. */
static status check_fields(call *self, const char *class_name, const char *name, field_list *fields) {
    snprintf(fields->class_name, sizeof fields->class_name, "%s", class_name);
    terrane_field_kind *kinds = fields->kinds = memory_alloc(fields->count, sizeof *kinds);
    fields->assets = memory_alloc(fields->count, sizeof *fields->assets);
    for (size_t i = 0; i < fields->count; i++) {
        kinds[i] = terrane_check_field(class_name, fields->items[i].name, fields->items[i].value, NULL, &self->error);
        if (kinds[i] == TERRANE_FIELD_INVALID) return FAIL(&self->why, STATUS_INVALID, "%s.%s", name, self->error.text);
        if (kinds[i] == TERRANE_FIELD_UNUSED &&
            !terrane_field_is_given(self->client, fields->target, fields->items[i].name))
            call_note(self, "%s is kept, but means nothing to Terrane", fields->items[i].name);
    }
    return STATUS_OK;
}

static status upload_files(call *self, field_list *fields) {
    planned_object planned = {fields->class_name, fields->target, fields->items, fields->count};
    for (; fields->turn < 2 * fields->count; fields->turn++) {
        size_t i = fields->turn % fields->count;
        terrane_field *field = &fields->items[i];
        bool is_its_turn =
            text_same(field->name, "file") == (fields->turn < fields->count); /* masks are placed on it */
        if (!is_its_turn || fields->kinds[i] != TERRANE_FIELD_PATH || !*field->value) continue;
        field->asset = &fields->assets[i];
        TRY(file_upload_advance(&fields->upload, self, &planned, field, &fields->assets[i]));
        file_upload_end(&fields->upload, self);
    }
    return STATUS_OK;
}

static void release(call *self) {
    field_list *fields = self->state;
    file_upload_end(&fields->upload, self);
    for (size_t i = 0; i < fields->count; i++) free((char *)fields->items[i].name);
    free(fields->items), free(fields->assets), free(fields->kinds);
}

/* The words of a vector need no quotes in the short form, since nothing can follow them. */
static status read_short_set(call *self, terrane_id *id, field_list *fields) {
    SCOPED_MEMORY char *reference = memory_copy_text(self->arguments[0]);
    char *equals = strchr(reference, '=');
    if (equals) *equals = 0;
    const char *field = NULL;
    TRY(call_field(self, reference, id, &field));
    SCOPED(buffer) joined = {0};
    if (equals) buffer_print(&joined, "%s", equals + 1);
    for (size_t i = 1; i < self->count; i++)
        buffer_print(&joined, "%s%s", i > 1 || equals ? " " : "", self->arguments[i]);
    add_field(fields, field, strlen(field), buffer_text(&joined));
    return STATUS_OK;
}

static status read_set(call *self, terrane_id *id, field_list *fields) {
    const char *first = self->arguments[0];
    bool is_name = terrane_find_object(self->client, first) || !strchr(first, '.');
    if (self->count == 1 && (is_name || !strchr(first, '='))) return call_misuse(self);
    if (!is_name) return read_short_set(self, id, fields);
    TRY(call_object(self, first, id));
    return add_pairs(self, 1, fields);
}

static status send_fields(call *self) {
    field_list *fields = self->state;
    TRY(upload_files(self, fields));
    return call_edit(self, terrane_set_fields(self->client, fields->target, fields->items, fields->count, &self->error),
                     NULL);
}

status command_set(call *self) {
    TRY(call_sync(self));
    field_list *fields = call_keep(self, sizeof *fields, release);
    TRY(read_set(self, &fields->target, fields));
    terrane_object target = terrane_get_object(self->client, fields->target);
    char number[16];
    snprintf(number, sizeof number, "#%u", target.id);
    TRY(check_fields(self, target.class_name, *target.name ? target.name : number, fields));
    return call_then(self, send_fields);
}

static status reply_with_object(call *self) {
    const char *class_name = self->arguments[0];
    TRY(call_reply_object(self));
    if (schema_find_class(class_name) || object_check_is_games(class_name)) return STATUS_OK;
    const char *similar[CLASS_COUNT] = {0};
    size_t count = 0;
    for (class_id id = CLASS_FOREIGN + 1; id < CLASS_COUNT; id++) {
        if (text_contains(schema_class(id)->name, class_name)) similar[count++] = schema_class(id)->name;
    }
    SCOPED(buffer) choices = {0};
    if (count) text_append_choices(&choices, similar);
    call_note(self, "the class %.80s is kept, but means nothing to Terrane%s%s%s", class_name,
              count ? "; did you mean " : "", buffer_text(&choices), count ? "?" : "");
    return STATUS_OK;
}

static status send_object(call *self) {
    field_list *fields = self->state;
    TRY(upload_files(self, fields));
    return call_edit(self,
                     terrane_new_object(self->client, self->arguments[0], self->arguments[1], fields->items,
                                        fields->count, &self->error),
                     reply_with_object);
}

status command_new(call *self) {
    const char *name = self->made_name = self->arguments[1];
    if (strchr(name, '=')) return call_misuse(self);
    if (!self->state) TRY(add_pairs(self, 2, call_keep(self, sizeof(field_list), release)));
    TRY(call_sync(self));
    if (terrane_find_object(self->client, name)) {
        return FAIL(&self->why, STATUS_INVALID, "there is an object named %s already; choose another name", name);
    }
    TRY(check_fields(self, self->arguments[0], name, self->state));
    return call_then(self, send_object);
}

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
static status prepare(call *self, const char *class_name, const char *name, terrane_id target, field_list *fields) {
    terrane_field_kind *kinds = memory_alloc(fields->count, sizeof *kinds);
    status result = STATUS_OK;
    for (size_t i = 0; i < fields->count && result == STATUS_OK; i++) {
        terrane_error error;
        kinds[i] = terrane_check_field(class_name, fields->items[i].name, fields->items[i].value, NULL, &error);
        if (kinds[i] == TERRANE_FIELD_INVALID) result = FAIL(&self->why, STATUS_INVALID, "%s.%s", name, error.text);
        if (kinds[i] != TERRANE_FIELD_UNUSED || terrane_field_is_given(self->client, target, fields->items[i].name))
            continue;
        fault note;
        fault_write(&note, "%s is kept, but means nothing to Terrane", fields->items[i].name);
        call_note(self, note.text);
    }
    fields->assets = memory_alloc(fields->count, sizeof *fields->assets);
    for (size_t n = 0; n < 2 * fields->count && result == STATUS_OK; n++) {
        size_t i = n % fields->count;
        bool is_its_turn = text_same(fields->items[i].name, "file") == (n < fields->count); /* masks are placed on it */
        if (!is_its_turn || kinds[i] != TERRANE_FIELD_PATH || !*fields->items[i].value) continue;
        fields->items[i].asset = &fields->assets[i];
        result = file_upload(self, &(planned_object){class_name, target, fields->items, fields->count},
                             &fields->items[i], &fields->assets[i]);
    }
    free(kinds);
    return result;
}

static void free_fields(field_list *self) {
    for (size_t i = 0; i < self->count; i++) free((char *)self->items[i].name);
    free(self->items);
    free(self->assets);
}

/* The words of a vector need no quotes in the short form, since nothing can follow them. */
static status read_short_set(call *self, char *reference, terrane_id *id, field_list *fields) {
    char *equals = strchr(reference, '=');
    if (equals) *equals = 0;
    const char *field = NULL;
    TRY(call_field(self, reference, id, &field));
    buffer joined = {0};
    if (equals) buffer_print(&joined, "%s", equals + 1);
    for (size_t i = 1; i < self->count; i++)
        buffer_print(&joined, "%s%s", i > 1 || equals ? " " : "", self->arguments[i]);
    add_field(fields, field, strlen(field), buffer_text(&joined));
    buffer_free(&joined);
    return STATUS_OK;
}

static status read_set(call *self, terrane_id *id, field_list *fields) {
    const char *first = self->arguments[0];
    bool is_name = terrane_find_object(self->client, first) || !strchr(first, '.');
    if (self->count == 1 && (is_name || !strchr(first, '='))) return call_misuse(self);
    if (is_name) {
        TRY(call_object(self, first, id));
        return add_pairs(self, 1, fields);
    }
    char *reference = memory_copy_text(first);
    status result = read_short_set(self, reference, id, fields);
    free(reference);
    return result;
}

static status run_set(call *self, field_list *fields) {
    terrane_id id = 0;
    TRY(call_sync(self));
    TRY(read_set(self, &id, fields));
    terrane_object target = terrane_get_object(self->client, id);
    char class_name[256], name[256]; /* an upload polls, and the object may go meanwhile */
    snprintf(class_name, sizeof class_name, "%s", target.class_name);
    if (*target.name)
        snprintf(name, sizeof name, "%s", target.name);
    else
        snprintf(name, sizeof name, "#%u", id);
    TRY(prepare(self, class_name, name, id, fields));
    terrane_error error;
    return call_await_edit(self, terrane_set_fields(self->client, id, fields->items, fields->count, &error), &error);
}

static void note_unknown_class(call *self, const char *class_name) {
    if (schema_find_class(class_name) || object_check_is_games(class_name)) return;
    const char *similar[CLASS_COUNT] = {0};
    size_t count = 0;
    for (class_id id = CLASS_FOREIGN + 1; id < CLASS_COUNT; id++) {
        if (text_contains(schema_class(id)->name, class_name)) similar[count++] = schema_class(id)->name;
    }
    buffer note = {0};
    buffer_print(&note, "the class %.80s is kept, but means nothing to Terrane", class_name);
    if (count) {
        buffer_print(&note, "; did you mean ");
        text_append_choices(&note, similar);
        buffer_print(&note, "?");
    }
    call_note(self, buffer_text(&note));
    buffer_free(&note);
}

static status run_new(call *self, field_list *fields) {
    const char *class_name = self->arguments[0], *name = self->arguments[1];
    if (strchr(name, '=')) return call_misuse(self);
    TRY(add_pairs(self, 2, fields));
    TRY(call_sync(self));
    if (terrane_find_object(self->client, name)) {
        return FAIL(&self->why, STATUS_INVALID, "there is an object named %s already; choose another name", name);
    }
    TRY(prepare(self, class_name, name, 0, fields));
    terrane_error error;
    terrane_request request = terrane_new_object(self->client, class_name, name, fields->items, fields->count, &error);
    TRY(call_await_object(self, request, &error, name));
    note_unknown_class(self, class_name);
    return STATUS_OK;
}

static status with_fields(call *self, status (*run)(call *, field_list *)) {
    field_list fields = {0};
    status result = run(self, &fields);
    free_fields(&fields);
    return result;
}

status command_set(call *self) {
    return with_fields(self, run_set);
}

status command_new(call *self) {
    return with_fields(self, run_new);
}

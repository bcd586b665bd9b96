#include "mission/mis_reader.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "base/text.h"
#include "mission/mis_lexer.h"
#include "mission/mis_text.h"
#include "mission/new_names.h"
#include "mission/object_check.h"

#include <assert.h>
#include <string.h>

#define MIS_BEGIN_MARKER "//--- OBJECT WRITE BEGIN ---"
#define MIS_END_MARKER "//--- OBJECT WRITE END ---"

enum { MAX_WARNINGS = 20, RESERVED_OBJECTS = 16 /* for mission_add_defaults */ };

typedef struct reader {
    const mis_source *source;
    mis_lexer lexer;
    mission *tree;
    map named; /* by a hash of the name, so that `: Source` costs no search */
    buffer key, value;
    size_t warnings, foreign_objects, foreign_fields;
    fault *why;
} reader;

void mis_locate_fault(fault *why, const char *file_name, text_place place) {
    fault_prefix(why, "%s:%u:%u: ", file_name, place.line, place.column);
}

static status locate(reader *self, text_place place, status result) {
    if (result != STATUS_OK) mis_locate_fault(self->why, self->source->file_name, place);
    return result;
}

static const char *token_text(const reader *self) {
    return (const char *)self->lexer.text.data;
}

static bool at_mark(const reader *self, char mark) {
    return self->lexer.kind == TOKEN_MARK && token_text(self)[0] == mark;
}

static bool at_word(const reader *self, const char *const *words) {
    return self->lexer.kind == TOKEN_WORD && text_find_choice(words, token_text(self)) >= 0;
}

static bool at_object(const reader *self) {
    return at_word(self, (const char *const[]){"new", "singleton", "datablock", NULL});
}

static bool accept(reader *self, char mark) {
    if (!at_mark(self, mark)) return false;
    mis_lexer_advance(&self->lexer);
    return true;
}

static status expected_at(reader *self, text_place place, const char *what) {
    if (self->lexer.kind == TOKEN_BROKEN) {
        return locate(self, self->lexer.place, FAIL(self->why, STATUS_INVALID, "%s", token_text(self)));
    }
    if (self->lexer.kind == TOKEN_END)
        fault_write(self->why, "expected %s, but the file ends", what);
    else
        fault_write(self->why, "expected %s, but found \"%.60s\"", what, token_text(self));
    return locate(self, place, STATUS_INVALID);
}

static status expected(reader *self, const char *what) {
    return expected_at(self, self->lexer.place, what);
}

/* A missing mark is reported where it belongs, which may be lines before the token that gave it away. */
static status expect(reader *self, char mark, const char *what) {
    return accept(self, mark) ? STATUS_OK : expected_at(self, self->lexer.previous_end, what);
}

static void take_token(reader *self, buffer *out) {
    buffer_append(out, self->lexer.text.data, self->lexer.text.size);
    mis_lexer_advance(&self->lexer);
}

static void warn_of_spelling(reader *self, text_place place, const char *typed, const char *suggestion) {
    if (!self->source->warn || self->warnings++ >= MAX_WARNINGS) return;
    fault note;
    fault_write(&note, "%s means nothing to Terrane; did you mean %s?", typed, suggestion);
    mis_locate_fault(&note, self->source->file_name, place);
    self->source->warn(self->source->context, note.text);
}

/* One or more numbers without quotes. */
static void read_bare_numbers(reader *self, buffer *out) {
    for (bool first = true; self->lexer.kind == TOKEN_NUMBER || at_mark(self, ','); first = false) {
        if (!first && self->lexer.place.column != self->lexer.previous_end.column) buffer_print(out, " ");
        take_token(self, out);
    }
}

static status read_value(reader *self, buffer *out) {
    static const char *const joins[] = {"SPC", "TAB", "NL", NULL};
    for (;;) {
        if (self->lexer.kind == TOKEN_NUMBER)
            read_bare_numbers(self, out);
        else if (self->lexer.kind == TOKEN_STRING || self->lexer.kind == TOKEN_WORD)
            take_token(self, out);
        else
            return expected(self, "a value in quotes");

        if (at_word(self, joins))
            buffer_append(out, &" \t\n"[text_find_choice(joins, token_text(self))], 1);
        else if (!at_mark(self, '@'))
            return STATUS_OK;
        mis_lexer_advance(&self->lexer);
    }
}

static status check_name_length(reader *self, text_place place, const buffer *name) {
    if (name->size <= NAME_MAX_BYTES) return STATUS_OK;
    return locate(self, place, FAIL(self->why, STATUS_LIMIT, "a name may have at most %d bytes", NAME_MAX_BYTES));
}

static status add_field(reader *self, object *target, const char *key, const char *text, text_place place) {
    if (target->fields.count >= OBJECT_MAX_FIELDS) {
        return locate(self, place, FAIL(self->why, STATUS_LIMIT, "an object may have %d fields", OBJECT_MAX_FIELDS));
    }
    if (!mission_has_room(self->tree, 1, strlen(key) + strlen(text) + MIB)) {
        return locate(self, place, FAIL(self->why, STATUS_LIMIT, "the mission holds too much; split it up"));
    }
    if (!self->source->is_script || strlen(text) > VALUE_MAX_BYTES)
        TRY(locate(self, place, object_check_field(target, key, text, self->why)));
    object_append_field(target, key, text)->place = place;
    return STATUS_OK;
}

static status read_field(reader *self, object *target) {
    text_place key_place = self->lexer.place;
    self->key.size = self->value.size = 0;
    take_token(self, &self->key);
    if (at_mark(self, '[')) {
        take_token(self, &self->key);
        TRY(read_value(self, &self->key));
        TRY(expect(self, ']', "']' after the index"));
        buffer_print(&self->key, "]");
    }
    TRY(check_name_length(self, key_place, &self->key));
    const field_spec *known = schema_find_field(target->kind, buffer_text(&self->key));
    self->lexer.reads_paths = known && schema_names_file(known);
    TRY(expect(self, '=', "'=' after the field's name"));
    text_place value_place = self->lexer.place;
    TRY(read_value(self, &self->value));
    self->lexer.reads_paths = false;
    TRY(expect(self, ';', "';' after the value"));

    const char *aside =
        new_names_find_field(self->source->earlier, target, buffer_text(&self->key), buffer_text(&self->value));
    const char *key = aside ? aside : buffer_text(&self->key);
    if (target->kind != CLASS_FOREIGN && !known) {
        const char *suggestion = object_check_is_games(key) ? NULL : schema_suggest_field(target->kind, key);
        if (suggestion) warn_of_spelling(self, key_place, key, suggestion);
        self->foreign_fields++;
    }
    return add_field(self, target, key, buffer_text(&self->value), value_place);
}

static status copy_source(reader *self, object *target) {
    if (self->lexer.kind != TOKEN_WORD) return expected(self, "the name of an object to copy");
    const object *source = map_get(&self->named, text_hash(token_text(self)));
    if (source && !text_same(source->name, token_text(self))) source = mission_find(self->tree, token_text(self));
    /* An object of the game's own may copy one from the game's scripts, which we never see. */
    if (!source && target->kind != CLASS_FOREIGN && !self->source->is_script)
        return expected(self, "the name of an earlier object to copy");
    for (size_t i = 0; source && source != target && i < source->fields.count; i++) {
        TRY(add_field(self, target, source->fields.items[i].key, source->fields.items[i].text, self->lexer.place));
    }
    mis_lexer_advance(&self->lexer);
    return STATUS_OK;
}

/* Class(Name : Source) */
static status read_heading(reader *self, object *parent, object **out) {
    text_place place = self->lexer.place;
    self->key.size = self->value.size = 0;
    if (self->lexer.kind != TOKEN_WORD) return expected(self, "a class name");
    take_token(self, &self->key);
    TRY(expect(self, '(', "'(' after the class name"));
    if (!at_mark(self, ')') && !at_mark(self, ':')) TRY(read_value(self, &self->value));
    TRY(check_name_length(self, place, &self->key));
    TRY(check_name_length(self, place, &self->value));
    if (self->tree->by_id.count >= MISSION_MAX_OBJECTS - RESERVED_OBJECTS ||
        !mission_has_room(self->tree, 1, self->key.size + self->value.size + MIB)) {
        return locate(self, place, FAIL(self->why, STATUS_LIMIT, "the mission holds too many objects; split it up"));
    }

    const char *class_name = buffer_text(&self->key), *name = buffer_text(&self->value);
    const char *aside = new_names_find_class(self->source->earlier, class_name, name);
    object *added = *out = mission_add(self->tree, parent, 0, aside ? aside : class_name, name);
    added->place = place;
    if (added->kind == CLASS_FOREIGN) {
        const char *suggestion =
            object_check_is_games(added->class_name) ? NULL : schema_suggest_class(added->class_name);
        /* A game may well have a Gun, but nobody means a TerainStamp, and the world would lack it for good. */
        if (suggestion && strlen(suggestion) > strlen("SimGroup")) {
            return locate(self, place,
                          FAIL(self->why, STATUS_INVALID, "there is no class %s; did you mean %s? " GAME_CLASS_HINT,
                               added->class_name, suggestion));
        }
        if (suggestion) warn_of_spelling(self, place, added->class_name, suggestion);
        self->foreign_objects++;
    }
    if (accept(self, ':')) TRY(copy_source(self, added));
    if (*added->name) map_put(&self->named, text_hash(added->name), added);
    return expect(self, ')', "')' after the object's name");
}

static status read_object(reader *self, object *parent, int depth) {
    if (depth == MISSION_MAX_DEPTH - 1) {
        return locate(self, self->lexer.place,
                      FAIL(self->why, STATUS_LIMIT, "objects may be nested at most %d deep", MISSION_MAX_DEPTH - 1));
    }
    mis_lexer_advance(&self->lexer);
    object *added = NULL;
    TRY(read_heading(self, parent, &added));
    assert(added);
    TRY(locate(self, added->place, object_check_place(added, parent, self->why)));
    bool has_body = accept(self, '{');
    while (has_body && !accept(self, '}')) {
        if (at_object(self) && !strchr("=[", self->lexer.next[strspn(self->lexer.next, " \t\n")])) {
            TRY(read_object(self, added, depth + 1)); /* `dataBlock = ...` is a field */
        } else if (self->lexer.kind == TOKEN_WORD) {
            TRY(read_field(self, added));
        } else if (!accept(self, ';')) {
            return expected(self, "a field, \"new\" or '}'");
        }
    }
    if (!accept(self, ';') && !has_body) return expected_at(self, self->lexer.previous_end, "'{' or ';'");
    return locate(self, added->place, object_check(added, self->why));
}

/* Skips to the end of a statement or block, or to an object that the statement assigns to a variable. */
static status skip_statement(reader *self) {
    for (int depth = 0;; mis_lexer_advance(&self->lexer)) {
        if (self->lexer.kind == TOKEN_END || self->lexer.kind == TOKEN_BROKEN) return expected(self, "';' or '}'");
        if (depth == 0 && at_object(self)) return STATUS_OK;
        depth += at_mark(self, '{') + at_mark(self, '(') - at_mark(self, '}') - at_mark(self, ')');
        if (depth <= 0 && (accept(self, ';') || accept(self, '}'))) return STATUS_OK;
    }
}

/* Anything else outside an object is more likely a slip than script. */
static bool at_script(const reader *self) {
    if (at_word(self, (const char *const[]){"function", "package", "else", "return", NULL})) return true;
    if (self->lexer.kind != TOKEN_WORD) return at_mark(self, ';');
    char following = self->lexer.next[strspn(self->lexer.next, " \t\n")];
    return strchr("$%", token_text(self)[0]) || following == '(' || following == '.';
}

static status read_all(reader *self) {
    while (self->lexer.kind != TOKEN_END) {
        if (at_object(self))
            TRY(read_object(self, &self->tree->top, 0));
        else if (at_script(self))
            TRY(skip_statement(self));
        else
            return expected(self, "\"new\" and an object");
    }
    if (!self->tree->by_id.count) return expected(self, "an object, such as new SimGroup(MissionGroup) { };");
    if (self->source->warn && self->foreign_objects + self->foreign_fields) {
        fault note;
        fault_write(&note, "%s: kept without effect on the world: %zu objects of other classes, %zu other fields",
                    self->source->file_name, self->foreign_objects, self->foreign_fields);
        self->source->warn(self->source->context, note.text);
    }
    return STATUS_OK;
}

static char *find_marker(char *text, const char *marker) {
    for (char *found = strstr(text, marker); found; found = strstr(found + 1, marker)) {
        char *start = found;
        while (start > text && (start[-1] == ' ' || start[-1] == '\t')) start--;
        if (start == text || start[-1] == '\n') return found; /* and so not inside a value */
    }
    return NULL;
}

/* Where Torque's editor has marked the objects, the rest of the file is not even split into tokens. */
static const char *cut_to_objects(char *text) {
    char *begin = find_marker(text, MIS_BEGIN_MARKER), *end = begin ? find_marker(begin, MIS_END_MARKER) : NULL;
    if (!end) return text;
    *end = 0;
    return begin;
}

status mis_read(const mis_source *source, mission **out, fault *why) {
    SCOPED(buffer) text = {0};
    if (!mis_text_decode(source->saved, &text))
        return FAIL(why, STATUS_INVALID, "%s is not a text file, so it cannot be a mission", source->file_name);
    reader self = {.source = source, .tree = mission_create(), .why = why};
    char *whole = buffer_text(&text);
    mis_lexer_open(&self.lexer, whole, cut_to_objects(whole));
    status result = read_all(&self);
    if (result == STATUS_OK)
        *out = self.tree;
    else
        mission_destroy(self.tree);
    mis_lexer_close(&self.lexer);
    map_free(&self.named, NULL);
    buffer_free(&self.key);
    buffer_free(&self.value);
    return result;
}

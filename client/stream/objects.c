/* The part of terrane.h that reads mission objects. */
#include "stream/client.h"

#include "base/text.h"
#include "mission/object_check.h"
#include "mission/point_edit.h"

#include <math.h>
#include <string.h>

static const object *get(const terrane_client *client, terrane_id id) {
    return client->mirror.objects ? mission_get(client->mirror.objects, id) : NULL;
}

static terrane_id id_of(const object *found) {
    return found ? found->id : 0;
}

terrane_id terrane_find_object(const terrane_client *client, const char *name) {
    return client->mirror.objects ? id_of(mission_find(client->mirror.objects, arguments_text(name))) : 0;
}

terrane_id terrane_next_object(const terrane_client *client, terrane_id after) {
    const object *previous = after || !client->mirror.objects ? get(client, after) : &client->mirror.objects->top;
    return previous ? id_of(mission_next(previous)) : 0;
}

terrane_object terrane_get_object(const terrane_client *client, terrane_id id) {
    const object *found = get(client, id);
    if (!found) return (terrane_object){0};
    return (terrane_object){id, found->parent->id, found->class_name, found->name, .active = object_is_active(found)};
}

const char *terrane_get_field(const terrane_client *client, terrane_id id, const char *field, terrane_error *error) {
    field = arguments_text(field);
    const object *found = get(client, id);
    const char *text = found ? object_text(found, field) : NULL;
    if (text) return text;
    const char *suggestion = found && !object_check_is_games(field) ? schema_suggest_field(found->kind, field) : NULL;
    if (!found)
        error_set(error, TERRANE_ERROR_NOT_FOUND, "there is no object #%u", id);
    else if (!suggestion)
        error_set(error, TERRANE_ERROR_NOT_FOUND, "%s has no field %s", object_get_label(found).text, field);
    else
        error_set(error, TERRANE_ERROR_NOT_FOUND, "%s has no field %s; did you mean %s?", object_get_label(found).text,
                  field, suggestion);
    return NULL;
}

bool terrane_field_is_given(const terrane_client *client, terrane_id id, const char *field) {
    const object *found = get(client, id);
    const object_field *given = found ? object_find_field(found, arguments_text(field)) : NULL;
    return given && !given->derived;
}

const char *terrane_get_field_name(const terrane_client *client, terrane_id id, size_t index) {
    const object *found = get(client, id);
    if (!found) return NULL;
    const class_spec *known = schema_class(found->kind);
    if (index < known->field_count) return known->fields[index].name;
    index -= known->field_count;
    for (size_t i = 0; i < found->fields.count; i++) {
        const char *key = found->fields.items[i].key;
        if (!schema_find_field(found->kind, key) && index-- == 0) return key;
    }
    return NULL;
}

terrane_field terrane_get_given_field(const terrane_client *client, terrane_id id, size_t index) {
    const object *found = get(client, id);
    for (size_t i = 0; found && i < found->fields.count; i++) {
        const object_field *each = &found->fields.items[i];
        const field_spec *known = schema_find_field(found->kind, each->key);
        if (each->derived || (known && known->author != GIVEN_ANYWHERE) || index-- > 0) continue;
        bool has_asset = known && known->type == FIELD_PATH && *each->text;
        return (terrane_field){each->key, each->text, has_asset ? (const terrane_asset *)&each->asset : NULL};
    }
    return (terrane_field){0};
}

terrane_field_kind terrane_check_field(const char *class_name, const char *field, const char *value,
                                       terrane_value *parsed, terrane_error *error) {
    class_id kind = schema_find_class(arguments_text(class_name));
    const field_spec *known = schema_find_field(kind, arguments_text(field));
    field_value read = {.choice = -1};
    fault why;
    if (known && *arguments_text(value) && field_value_parse(known, value, &read, &why) != STATUS_OK) {
        error_set(error, TERRANE_ERROR_INVALID, "%s %s", known->name, why.text);
        return TERRANE_FIELD_INVALID;
    }
    if (parsed)
        *parsed = (terrane_value){{read.numbers[0], read.numbers[1], read.numbers[2], read.numbers[3]}, read.choice};
    if (point_edit_find_field(kind, arguments_text(field))) return TERRANE_FIELD_VALUE;
    if (!known)
        return kind == CLASS_FOREIGN || object_check_is_games(arguments_text(field)) ? TERRANE_FIELD_VALUE
                                                                                     : TERRANE_FIELD_UNUSED;
    return known->type == FIELD_PATH ? TERRANE_FIELD_PATH : TERRANE_FIELD_VALUE;
}

/* 0 unless all of the text is numbers. */
static size_t scan_numbers(const char *text, double *numbers, size_t count) {
    static const char separators[] = " \t\r\n,";
    size_t found = 0;
    for (double number; *(text += strspn(text, separators)); found++) {
        if (!text_scan_number(&text, &number) || !isfinite(number) || (*text && !strchr(separators, *text))) return 0;
        if (found < count) numbers[found] = number;
    }
    return found;
}

bool terrane_get_field_asset(const terrane_client *client, terrane_id id, const char *field, terrane_asset *out) {
    const object *found = get(client, id);
    const asset_hash *hash = found ? object_asset(found, arguments_text(field)) : NULL;
    if (hash) memcpy(out, hash, sizeof *out);
    return hash != NULL;
}

size_t terrane_get_numbers(const terrane_client *client, terrane_id id, const char *field, double *numbers,
                           size_t count) {
    const object *found = get(client, id);
    field = arguments_text(field);
    size_t given = 0;
    if (found && schema_find_field(found->kind, field)) {
        field_value value = object_value(found, field);
        given = value.count;
        for (size_t i = 0; i < count && i < given; i++) numbers[i] = value.numbers[i];
    } else if (found) {
        given = scan_numbers(arguments_text(object_text(found, field)), numbers, count);
    }
    for (size_t i = given; i < count; i++) numbers[i] = 0;
    return given;
}

const terrane_texture *terrane_find_texture(const terrane_client *client, terrane_id id, const char *field) {
    const object *holder = get(client, id);
    const asset_hash *hash = holder ? object_asset(holder, arguments_text(field)) : NULL;
    return hash ? texture_cache_find(&client->textures, hash) : NULL;
}

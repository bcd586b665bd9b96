#include "world/intent.h"

#include "base/bounds.h"
#include "base/memory.h"
#include "mission/object_check.h"
#include "world/effect.h"

#include <string.h>

status intent_brush(world *self, uint32_t layer_id, const brush_dab *dab, buffer *effects, fault *why) {
    const layer *target = layer_stack_find_brush(&self->stack, layer_id);
    if (!target) return FAIL(why, STATUS_NOT_FOUND, "that layer is not a BrushLayer of this world");
    if (target->brush_opacity != 1) {
        return FAIL(why, STATUS_DENIED, "%s is hidden or faded, so it takes no strokes; set enabled and opacity to 1",
                    object_get_label(mission_get(self->objects, target->id)).text);
    }
    rect samples = brush_dab_samples(dab);
    int32_t *differences = memory_alloc(rect_count(samples), sizeof *differences);
    brush_dab_differences(dab, differences);
    effect_write_heights(effects, self->codec, target->id, samples, differences);
    free(differences);
    return STATUS_OK;
}

/* What the mission reader would take as a field's name, with or without an index. */
static bool is_field_name(const char *key) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    const char *rest = key + strspn(key, letters);
    if (rest == key || (*key >= '0' && *key <= '9')) return false;
    return !*rest || (rest[0] == '[' && rest[1] != ']' && strcmp(rest + 1 + strspn(rest + 1, letters), "]") == 0);
}

static status check_key(const object *target, const char *key, fault *why) {
    const field_spec *known = schema_find_field(target->kind, key);
    if (known && known->type == FIELD_PATH) {
        return FAIL(why, STATUS_UNSUPPORTED, "%s.%s can only be given in the mission that a world is made from",
                    object_get_label(target).text, known->name);
    }
    if (known || object_find_field(target, key)) return STATUS_OK;
    const char *suggestion = schema_suggest_field(target->kind, key);
    if (suggestion) {
        return FAIL(why, STATUS_NOT_FOUND, "%s has no field %s; did you mean %s?", object_get_label(target).text, key,
                    suggestion);
    }
    if (is_field_name(key)) return STATUS_OK;
    return FAIL(why, STATUS_INVALID, "\"%s\" cannot name a field; use letters, digits and '_'", key);
}

static status set_on_draft(object *draft, const char *key, const char *text, buffer *effects, fault *why) {
    TRY(check_key(draft, key, why));
    TRY(object_check_field(draft, key, text, why));
    const object_field *before = object_find_field(draft, key);
    field_change change = {.object_id = draft->id, .key = key, .after.text = text};
    if (before) change.before = (field_state){before->text, before->asset};
    effect_write_field(effects, &change);
    object_set_field(draft, key, text);
    return STATUS_OK;
}

static status set_all_on_draft(object *draft, bytes pairs, buffer *effects, fault *why) {
    wire_reader in = wire_open(pairs);
    for (int count = 0; count == 0 || wire_has_more(&in); count++) {
        const char *key = wire_read_text(&in, NAME_MAX_BYTES), *text = wire_read_text(&in, VALUE_MAX_BYTES);
        if (in.failed) return FAIL(why, STATUS_MALFORMED, "a field's name or value is too long, or is not UTF-8");
        if (count == SET_MAX_FIELDS) return FAIL(why, STATUS_LIMIT, "one edit may set %d fields", SET_MAX_FIELDS);
        TRY(set_on_draft(draft, key, text, effects, why));
    }
    return object_check(draft, why);
}

status intent_set(world *self, uint32_t object_id, bytes pairs, buffer *effects, fault *why) {
    const object *target = mission_get(self->objects, object_id);
    if (!target) return FAIL(why, STATUS_NOT_FOUND, "there is no object #%u", object_id);

    /* The fields are tried on a copy, where they can be judged together. */
    mission *scratch = mission_create();
    object *draft = mission_add(scratch, &scratch->top, target->id, target->class_name, target->name);
    for (size_t i = 0; i < target->fields.count; i++) {
        const object_field *field = &target->fields.items[i];
        object_append_field(draft, field->key, field->text)->asset = field->asset;
    }
    status result = set_all_on_draft(draft, pairs, effects, why);
    mission_destroy(scratch);
    return result;
}

#include "history/set_aside.h"

#include "base/memory.h"
#include "history/effect.h"
#include "mission/new_names.h"

#include <string.h>

static void set_class_aside(const object *original, const char *aside, buffer *effects) {
    mission *scratch = mission_create();
    SCOPED(buffer) encoded = {0};
    object_write(&encoded, original);
    wire_reader in = wire_open(buffer_bytes(&encoded));
    object *copy = object_read(&in, &scratch->top);
    free(copy->class_name);
    copy->class_name = memory_copy_text(aside);
    effect_write_removal(effects, original);
    effect_write_insertion(effects, copy, tree_place_of(original));
    mission_destroy(scratch);
}

static void set_fields_aside(const object *original, buffer *effects, buffer *notes) {
    for (size_t i = 0; i < original->fields.count; i++) {
        const object_field *field = &original->fields.items[i];
        const char *aside = new_names_field_aside(original, field->key);
        if (!aside) continue;
        effect_write_change(effects,
                            &(mission_change){CHANGE_FIELD, original->id, field->key, .before = field_state_of(field)});
        if (object_find_field(original, aside)) aside = "game_former_value"; /* the game has both */
        effect_write_change(effects,
                            &(mission_change){CHANGE_FIELD, original->id, aside, .after = field_state_of(field)});
        buffer_print(notes, "%s.%s meant nothing to version 1.0, so it is kept as %s\n",
                     object_get_label(original).text, field->key, aside);
    }
}

void set_aside_new_names(mission *objects, buffer *effects, buffer *notes) {
    for (const object *each = mission_next(&objects->top); each; each = mission_next(each)) {
        uint32_t id = each->id;
        const char *aside = new_names_class_aside(each->class_name);
        SCOPED(buffer) own = {0};
        if (aside) {
            set_class_aside(each, aside, &own);
            buffer_print(notes, "the %s %s meant nothing to version 1.0, so it is kept as a %s\n", each->class_name,
                         object_get_label(each).text, aside);
        } else {
            set_fields_aside(each, &own, notes);
        }
        for (wire_reader in = wire_open(buffer_bytes(&own)); wire_has_more(&in);) {
            effect next = effect_read(&in);
            mission_change_apply(&next.change, objects);
        }
        buffer_append(effects, own.data, own.size);
        each = mission_get(objects, id);
    }
}

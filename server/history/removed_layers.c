#include "history/removed_layers.h"

#include "base/memory.h"
#include "history/effect.h"
#include "mission/mission_codec.h"
#include "store/removed_layer_store.h"

static void describe_change(const mission_change *change, buffer *changes) {
    mission *scratch = mission_create();
    wire_reader in = wire_open(change->content);
    for (const object *each = object_read(&in, &scratch->top); each; each = mission_next(each)) {
        if (each->kind == CLASS_BRUSH_LAYER)
            removed_layer_store_describe(changes, each->id, change->kind == CHANGE_REMOVE);
    }
    mission_destroy(scratch);
}

void removed_layers_describe(bytes effects, buffer *changes) {
    for (wire_reader in = wire_open(effects); wire_has_more(&in);) {
        effect each = effect_read(&in);
        if (each.kind == EFFECT_OBJECTS && (each.change.kind == CHANGE_INSERT || each.change.kind == CHANGE_REMOVE))
            describe_change(&each.change, changes);
    }
}

status removed_layers_catch_up(world *opened, fault *why) {
    SCOPED(buffer) sheets = {0};
    TRY(brushwork_list_sheets(opened->now.strokes, &sheets, why));
    for (wire_reader in = wire_open(buffer_bytes(&sheets)); wire_has_more(&in);) {
        uint32_t id = (uint32_t)wire_read_word(&in);
        if (!mission_get(opened->now.objects, id))
            TRY(removed_layer_store_add(opened->now.file, id, opened->now.last_edit, why));
    }
    return STATUS_OK;
}

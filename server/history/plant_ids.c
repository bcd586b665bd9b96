#include "history/plant_ids.h"

#include "compose/brush_search.h"
#include "history/effect.h"
#include "mission/scatter_fields.h"

static void set_id(object *scatter, uint8_t id) {
    while (object_find_field(scatter, "plantId")) object_remove_field(scatter, "plantId");
    if (id) object_set_numbers(scatter, "plantId", &(double){id}, 1)->derived = true;
}

status plant_ids_give(const mission *objects, const brushwork *strokes, object *scatter, buffer *effects, uint8_t *id,
                      fault *why) {
    *id = scatter_plant_id(scatter);
    for (int next = 1; !*id && next <= SCATTER_MAX_PLANT_ID; next++) {
        if (!scatter_plant_id_is_free(objects, (uint8_t)next, NULL) || brush_search_plane(strokes, PLANE_PLANTS + next))
            continue;
        set_id(scatter, *id = (uint8_t)next);
        effect_write_change(effects, &(mission_change){CHANGE_FIELD, scatter->id, "plantId",
                                                       .after = field_state_of(object_find_field(scatter, "plantId"))});
    }
    if (*id) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT,
                "%s is one too many: a world may have %d scatters that were planted or cleared by name; use one of "
                "those, or clear without a name",
                object_get_label(scatter).text, SCATTER_MAX_PLANT_ID);
}

void plant_ids_adopt(object *scatter, bool is_new) {
    uint8_t id = scatter_plant_id(scatter);
    bool is_free = id && (is_new ? scatter_plant_id_is_free(scatter->owner, id, scatter)
                                 : !scatter_find_holder(scatter->owner, id, scatter));
    set_id(scatter, is_free ? id : 0);
}

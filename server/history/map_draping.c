#include "history/map_draping.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "compose/height_survey.h"
#include "mission/point_list.h"

#include <math.h>

#define SURVEY_ERROR 0.25 /* of its spacing: how far a survey's heights may be off in a steep valley */
#define LEAST_ERROR_M 1.0

static double ground_at(world *self, const control_point *place) {
    int32_t x = round_to_int32(place->x), y = round_to_int32(place->y);
    SCOPED_MEMORY int32_t *mm =
        height_survey_read(&self->now, world_get_composer(self), (rect){x, y, x + 1, y + 1}, NULL);
    return *mm / 1000.0;
}

/* OpenStreetMap draws a river from source to mouth, and other maps either way. */
static bool turn_downhill(world *self, object *river, survey_cover *data) {
    SCOPED(point_list) points = {0}, turned = {0};
    point_list_read(object_text(river, "points"), &points, &(fault){{0}});
    const control_point *first = points.items, *last = first + points.count - 1;
    double doubt_m = MAX(LEAST_ERROR_M, SURVEY_ERROR * survey_cover_spacing_m(data, last->x, last->y));
    if (!isnan(first->z) || ground_at(self, last) - ground_at(self, first) <= doubt_m) return false;
    for (size_t i = points.count; i-- > 0;) {
        ARRAY_PUSH(&turned, points.items[i]);
        turned.items[turned.count - 1].stretch = i ? points.items[i - 1].stretch : STRETCH_ON_GROUND;
    }
    SCOPED(buffer) text = {0};
    point_list_write(&turned, &text);
    object_set_field(river, "points", buffer_text(&text));
    return true;
}

status map_draping_apply(world *self, object *group, survey_cover *data, edit_draft *out, fault *why) {
    (void)why;
    size_t turned_count = 0;
    for (object *each = group; each; each = mission_next_within(group, each))
        turned_count += each->kind == CLASS_TERRAIN_RIVER && turn_downhill(self, each, data);
    if (turned_count)
        buffer_print(&out->notes, "turned %zu %s round, to run downhill\n", turned_count,
                     turned_count == 1 ? "river" : "rivers");
    return STATUS_OK;
}

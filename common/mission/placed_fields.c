#include "mission/placed_fields.h"

#include "base/bounds.h"
#include "base/numbers.h"

model_place placed_read_model(const object *model) {
    field_value at = object_value(model, "position"), scale = object_value(model, "scale");
    const double *by = scale.numbers;
    return (model_place){at.numbers[0],
                         at.numbers[1],
                         at.numbers[2],
                         object_number(model, "angle"),
                         {by[0], by[scale.count > 1], scale.count == 2 ? 1 : by[scale.count - 1]}};
}

area placed_model_box(const model_place *place, const float low[3], const float high[3]) {
    double sine, cosine;
    sin_cos_degrees(place->angle, &sine, &cosine);
    area box = {place->x, place->y, place->x, place->y};
    for (int corner = 0; corner < 4; corner++) {
        double x = (corner & 1 ? high : low)[0] * place->scale[0], y = (corner & 2 ? high : low)[1] * place->scale[1];
        double east = place->x + x * cosine - y * sine, north = place->y + x * sine + y * cosine;
        box = area_including(box, east, north);
    }
    return box;
}

bool placed_fits_building(const point_list *outline, area *box) {
    if (outline->count < 3 || outline->count > BUILDING_MAX_POINTS) return false;
    *box = area_at(outline->items->x, outline->items->y);
    for (const control_point *each = outline->items; each < outline->items + outline->count; each++)
        *box = area_including(*box, each->x, each->y);
    return MAX(box->x1 - box->x0, box->y1 - box->y0) <= BUILDING_MAX_SIDE_M;
}

status placed_read_outline(const object *building, point_list *out, area *box, fault *why) {
    TRY(point_list_read(object_text(building, "outline"), out, why));
    if (placed_fits_building(out, box)) return STATUS_OK;
    return FAIL(why, STATUS_LIMIT, "the building %s is too large; one may have %d points, and be %d m across",
                object_get_label(building).text, BUILDING_MAX_POINTS, BUILDING_MAX_SIDE_M);
}

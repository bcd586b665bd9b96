#include "mission/frame.h"

#include "base/numbers.h"
#include "mission/stamp_fields.h"

frame frame_within(frame outer, const object *placed) {
    field_value position = object_value(placed, "position");
    field_value scale =
        placed->kind == CLASS_STAMP_GROUP ? object_value(placed, "scale") : (field_value){{1}, .count = 1};
    double x_m = position.numbers[0], y_m = position.numbers[1], scale_x = scale.numbers[0],
           scale_y = scale.numbers[scale.count > 1];
    double sine, cosine;
    sin_cos_degrees(stamp_angle(placed), &sine, &cosine);
    const double *o = outer.axes, own[4] = {cosine * scale_x, -sine * scale_y, sine * scale_x, cosine * scale_y};
    return (frame){outer.x_m + o[0] * x_m + o[1] * y_m,
                   outer.y_m + o[2] * x_m + o[3] * y_m,
                   {o[0] * own[0] + o[1] * own[2], o[0] * own[1] + o[1] * own[3], o[2] * own[0] + o[3] * own[2],
                    o[2] * own[1] + o[3] * own[3]}};
}

frame frame_of(const object *holder) {
    if (!holder) return WORLD_FRAME;
    frame outer = frame_of(holder->parent);
    return holder->kind == CLASS_STAMP_GROUP ? frame_within(outer, holder) : outer;
}

#include "mission/photo_place.h"

#include "base/numbers.h"

#include <math.h>

/* A level serves for pixels that are this much finer than its samples. The next would have four times as many. */
#define TOLERATED_SPACING 1.1

photo_place photo_place_of(const object *photo, frame outer) {
    field_value size = object_value(photo, "size"), pixels = object_value(photo, "pixels");
    photo_place self = {frame_within(outer, photo), size.numbers[0], size.numbers[1], .finest_level = 0};
    const double *axes = self.own.axes;
    double across[2] = {axes[0] * self.width_m, axes[2] * self.width_m},
           along[2] = {axes[1] * self.height_m, axes[3] * self.height_m};
    double reach_x = (fabs(across[0]) + fabs(along[0])) / 2, reach_y = (fabs(across[1]) + fabs(along[1])) / 2;
    self.bounds =
        (area){self.own.x_m - reach_x, self.own.y_m - reach_y, self.own.x_m + reach_x, self.own.y_m + reach_y};
    double pixel_m = MIN(sqrt(across[0] * across[0] + across[1] * across[1]) / pixels.numbers[0],
                         sqrt(along[0] * along[0] + along[1] * along[1]) / pixels.numbers[1]);
    while (self.finest_level > PHOTO_FINEST_LEVEL && page_spacing_m(self.finest_level) > TOLERATED_SPACING * pixel_m)
        self.finest_level--;
    return self;
}

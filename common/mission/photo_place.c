#include "mission/photo_place.h"

#include "base/numbers.h"

#include <math.h>

/* Samples that fall between a photograph's pixels soften it, unless they are this much denser. */
#define LEAST_DENSITY 1.15
#define ALIGNMENT_TOLERANCE 0.1 /* of a sample */

/* True if each pixel is the cell of one sample. */
static bool lies_on_samples(const photo_place *self, const double pixels[2], double spacing_m) {
    const area *box = &self->bounds;
    const double misses[] = {remainder(box->x0 / spacing_m, 1), remainder(box->y0 / spacing_m, 1),
                             (box->x1 - box->x0) / spacing_m - pixels[0], (box->y1 - box->y0) / spacing_m - pixels[1]};
    return MAX(MAX(fabs(misses[0]), fabs(misses[1])), MAX(fabs(misses[2]), fabs(misses[3]))) < ALIGNMENT_TOLERANCE;
}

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
    for (; self.finest_level > PHOTO_FINEST_LEVEL; self.finest_level--) {
        double spacing_m = page_spacing_m(self.finest_level);
        if (spacing_m * LEAST_DENSITY <= pixel_m || lies_on_samples(&self, pixels.numbers, spacing_m)) break;
    }
    return self;
}

#include "formats/map_shade.h"

#include "base/numbers.h"

#include <math.h>

#define RELIEF 1.2 /* slopes are exaggerated, or gentle ground would show nothing */
#define LEAST_TINTED_M 100.0

void map_shade(double above_lowest_m, double span_m, double east_slope, double north_slope, uint8_t *rgb) {
    static const double tints[][3] = {
        {104, 146, 96}, {168, 184, 118}, {206, 186, 134}, {176, 146, 120}, {240, 238, 234}};
    double share = above_lowest_m / fmax(span_m, LEAST_TINTED_M);
    east_slope *= RELIEF;
    north_slope *= RELIEF;
    double place = clamp(share, 0, 0.9999) * 4, blend = place - floor(place);
    double light =
        (0.5 * east_slope - 0.5 * north_slope + 0.7071) / sqrt(1 + east_slope * east_slope + north_slope * north_slope);
    for (int c = 0; c < 3; c++) {
        double tint = tints[(int)place][c] + blend * (tints[(int)place + 1][c] - tints[(int)place][c]);
        rgb[c] = (uint8_t)(isnan(share) ? 0 : clamp(tint * (0.4 + 0.8 * clamp(light, 0, 1)), 0, 255));
    }
}

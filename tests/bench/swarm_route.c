#include "swarm_route.h"

#include "base/numbers.h"

#include <math.h>

static double random_share(unsigned number, unsigned use) {
    return scramble(number * 4 + use + 1) / 4294967296.0;
}

static double bounce(double distance_m, double side_m) {
    return fabs(remainder(distance_m, 2 * side_m)) - side_m / 2;
}

place route_place(const route_area *square, unsigned number, double seconds) {
    double angle = 2 * PI * random_share(number, 0), gone_m = square->speed_m_per_s * seconds, side_m = square->side_m;
    return (place){square->centre_x + bounce(side_m * random_share(number, 1) + gone_m * cos(angle), side_m),
                   square->centre_y + bounce(side_m * random_share(number, 2) + gone_m * sin(angle), side_m)};
}

#include "base/numbers.h"

#include <math.h>

void sin_cos_degrees(double degrees, double *sine, double *cosine) {
    double quarters = floor(degrees / 90 + 0.5);
    double x = (degrees - 90 * quarters) * RADIANS_PER_DEGREE;

    /* Taylor series by Horner's rule; within 45 degrees, nine terms reach the last bit. */
    double s = 1, c = 1;
    for (int n = 18; n > 0; n -= 2) {
        s = 1 - s * x * x / (n * (n + 1));
        c = 1 - c * x * x / (n * (n - 1));
    }
    const double turn[] = {s * x, c, -s * x, -c};
    int64_t quarter = floor_remainder((int64_t)quarters, 4);
    *sine = turn[quarter];
    *cosine = turn[(quarter + 1) % 4];
}

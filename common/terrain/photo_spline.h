/* How photographs are read between their pixels: the interpolating spline through six of them, from Dersch's Panorama
 * Tools. Catmull-Rom would visibly soften a photograph whose pixels fall between the samples. */
#pragma once

enum { PHOTO_SPLINE_REACH = 3 };

/* Of a pixel that is so many pixels away, on either side. */
static inline double photo_spline_weight(double offset) {
    static const double pieces[PHOTO_SPLINE_REACH][4] = {{13.0 / 11, -453.0 / 209, -3.0 / 209, 1},
                                                         {-6.0 / 11, 270.0 / 209, -156.0 / 209, 0},
                                                         {1.0 / 11, -45.0 / 209, 26.0 / 209, 0}};
    double distance = offset < 0 ? -offset : offset;
    if (distance >= PHOTO_SPLINE_REACH) return 0;
    const double *piece = pieces[(int)distance], t = distance - (int)distance;
    return ((piece[0] * t + piece[1]) * t + piece[2]) * t + piece[3];
}

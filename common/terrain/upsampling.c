#include "terrain/upsampling.h"

rect upsampling_source(rect fine, int32_t levels) {
    int32_t up = (1 << levels) - 1;
    return (rect){fine.x0 >> levels, fine.y0 >> levels, ((fine.x1 - 1 + up) >> levels) + 1,
                  ((fine.y1 - 1 + up) >> levels) + 1};
}

void upsampling_run(const int32_t *values, rect coarse, int32_t levels, rect fine, int32_t *out) {
    int32_t parts = 1 << levels;
    for (int32_t y = fine.y0; y < fine.y1; y++) {
        int32_t v = y & (parts - 1);
        /* A corner without weight may lie outside `coarse`, so its neighbour stands in. */
        const int32_t *south = values + rect_index(coarse, coarse.x0, y >> levels),
                      *north = v ? south + (coarse.x1 - coarse.x0) : south;
        for (int32_t x = fine.x0; x < fine.x1; x++) {
            int32_t u = x & (parts - 1), west = (x >> levels) - coarse.x0, east = west + (u != 0);
            int64_t sum =
                u >= v ? (int64_t)south[west] * (parts - u) + (int64_t)south[east] * (u - v) + (int64_t)north[east] * v
                       : (int64_t)south[west] * (parts - v) + (int64_t)north[west] * (v - u) + (int64_t)north[east] * u;
            *out++ = (int32_t)((sum + parts / 2) >> levels);
        }
    }
}

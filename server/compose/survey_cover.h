/* Where a world has data: under the stamps that have a file, less what those files lack. In a world without such a
 * stamp, all stamps count, and in one without any, all ground. For one thread. */
#pragma once

#include "compose/snapshot.h"

typedef struct survey_cover {
    struct {
        const stamp **items; /* from the bottom up */
        size_t count, capacity;
    } stamps;
    area bounds;
    double finest_m; /* the least spacing of their files; infinite without any */
    raster_reader reader;
} survey_cover;

/* The snapshot must outlive it. */
survey_cover survey_cover_begin(const snapshot *source);
void survey_cover_free(survey_cover *self);

/* Metres between the samples of the top file that has data there: 1 for data without a file, and 0 for none. */
double survey_cover_spacing_m(survey_cover *self, double x, double y);

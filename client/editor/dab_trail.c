#include "editor/dab_trail.h"

#include <math.h>

void dab_trail_begin(dab_trail *self, trail_point start) {
    self->last = start;
    self->due = 0;
    self->dab(self->context, start.x, start.y);
}

void dab_trail_extend(dab_trail *self, trail_point to) {
    trail_point from = self->last;
    to.time_s = fmax(to.time_s, from.time_s);
    double earned =
        hypot(to.x - from.x, to.y - from.y) / self->spacing_m + (to.time_s - from.time_s) / self->interval_s;
    if (earned > DAB_TRAIL_MAX_STEP) {
        dab_trail_begin(self, to);
        return;
    }
    int count = (int)(self->due + earned);
    for (int i = 1; i <= count; i++) {
        double share = (i - self->due) / earned;
        self->dab(self->context, from.x + share * (to.x - from.x), from.y + share * (to.y - from.y));
    }
    self->due += earned - count;
    self->last = to;
}

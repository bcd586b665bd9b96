#include "stream/travel.h"

#include <math.h>

/* Motion is measured over legs of some length, because frames are too short for the clock. Only several in a row make
 * a journey: one alone is a jump. */
enum { LEG_MS = 100, LONGEST_LEG_MS = 500, LEGS_OF_A_JOURNEY = 3, LEAD_MS = 1500, JUMP_M = 2000 };

void travel_note(travel *self, const terrane_pose *eye, uint64_t now_ms) {
    const double moved[3] = {eye->x - self->from.x, eye->y - self->from.y, eye->z - self->from.z};
    double distance_m = hypot(hypot(moved[0], moved[1]), moved[2]), taken_ms = (double)(now_ms - self->from_ms);
    if (!(distance_m < JUMP_M)) {
        *self = (travel){.from = *eye, .from_ms = now_ms};
        return;
    }
    if (taken_ms < LEG_MS) return;
    if (distance_m == 0 || taken_ms > LONGEST_LEG_MS)
        self->legs_in_motion = 0;
    else if (self->legs_in_motion < LEGS_OF_A_JOURNEY)
        self->legs_in_motion++;
    double scale = self->legs_in_motion == LEGS_OF_A_JOURNEY ? LEAD_MS / taken_ms : 0;
    for (int axis = 0; axis < 3; axis++) self->lead[axis] = trunc((self->lead[axis] + moved[axis] * scale) / 2);
    self->from = *eye;
    self->from_ms = now_ms;
}

/* Where a viewpoint is heading, judged by how it has moved. */
#pragma once

#include <terrane.h>

/* Starts as {0}. */
typedef struct travel {
    double lead[3]; /* metres from the viewpoint to where it will soon be; none after a jump */

    terrane_pose from;
    uint64_t from_ms;
    int legs_in_motion;
} travel;

void travel_note(travel *self, const terrane_pose *eye, uint64_t now_ms);

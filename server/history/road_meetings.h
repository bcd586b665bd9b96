/* Where roads meet: where two cross on the ground, and where one ends on another. Not for other rooms. */
#pragma once

#include "history/course.h"

/* A place on a course, or on a road that stays as it is. */
typedef struct road_spot {
    course *on; /* NULL for the latter */
    double along, z;
} road_spot;

typedef struct road_meeting {
    road_spot spots[2]; /* the first is on a course */
} road_meeting;

/* Starts as {0}. */
typedef struct road_meetings {
    road_meeting *items;
    size_t count, capacity;
} road_meetings;

void road_meetings_free(road_meetings *self);

/* Among the courses, and between them and the other roads of `world_roads`. Fails past its limits. */
status road_meetings_find(course *courses, size_t count, const spline_set *world_roads, road_meetings *out, fault *why);

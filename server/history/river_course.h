/* A river while it is being draped, and what it meets. Not for other rooms. */
#pragma once

#include "history/course.h"

#define MOST_BACKWATER_M 3.0 /* water that stands higher above a river is not one that it can run into */
#define MOST_TAIL_M 20       /* of a tributary, that is looked at within the river that it joins */
#define ENTRY_MARGIN_M 0.5   /* so near its edge, that tail counts as within */

/* What holds the surface at one node. */
typedef struct river_bounds {
    double natural;     /* the highest at which the ground would hold it, or the Z that it was given */
    double cap;         /* under a road, or down at another water */
    double floor;       /* that it is backed up to by another water */
    bool lifts_given;   /* the floor counts against given heights too */
    bool is_in_outline; /* of a lake or a sea, whose water would follow its bed */
    double half_width_m;
} river_bounds;

typedef struct river_course {
    course line;
    river_bounds *bounds; /* one for each node */
    bool has_changed_bounds;
} river_course;

/* Sets the bounds from the ground, and from the roads, lakes, seas and rivers that are not among these. */
void river_surroundings_survey(drape_ground *ground, river_course *rivers, size_t count);

/* Gives every node a height within its bounds, none higher than the one before. */
void river_course_fit(river_course *self);

/* Where an end of one river lies in another. */
typedef struct river_pin {
    double half_width_m; /* of the other */
    double z, entry_z;   /* its surface at that end, and where a tributary crosses its edge */
    bool may_rise;
} river_pin;

/* Brings an end to the other's surface. A mouth is level from before that edge, and never rises after it. */
void river_course_pin_end(river_course *self, bool is_mouth, river_pin pin);

/* The place so far before the mouth, or the first node. Only its X and Y count. */
course_node river_course_place_before_mouth(const river_course *self, double back_m);

/* Fits all, so that those which start or end in each other meet at one height. */
void river_confluences_fit(river_course *rivers, size_t count);

static inline bool river_course_has_end(const river_course *self, bool is_mouth) {
    const course *line = &self->line;
    return is_mouth ? line->first_stretch + line->stretch_count == spline_stretch_count(&line->curve)
                    : !line->first_stretch;
}

/* A road or a river while it is being draped. Not for other rooms.
 *
 * Begin it, lay its nodes, give those that are not fixed a height, settle it, and store it. */
#pragma once

#include "history/drape.h"
#include "history/drape_ground.h"
#include "mission/spline.h"

typedef struct course_node {
    double along; /* metres from the first node */
    double x, y, ground, z;
    double most_grade;    /* from here to the next */
    stretch_kind stretch; /* likewise */
    bool is_fixed;        /* its Z was given, or is kept from before */
    bool is_exact;        /* the stored curve must pass through it */
    bool is_deck;         /* of a road's bridge, which is to stay above `ground` */
    double stiffening;    /* how much more than usual the profile resists bending here */
    double water, lowest; /* the surface that a road crosses here, and the height that clears it; or -INFINITY */
} course_node;

typedef struct course_stretch {
    bool is_open; /* it is to follow the ground; the others keep their heights */
    double start_m, length_m;
    size_t first_node;
    size_t steps, most_steps; /* between its rises */
} course_stretch;

/* A touched stretch is one whose heights or grades this draping may change. */
enum { STRETCH_UNTOUCHED, STRETCH_TOUCHED, STRETCH_EASED };

/* Starts as {0}. */
typedef struct course {
    object *draped;
    spline curve;     /* free points have no Z until it is settled */
    bool has_new_z;   /* for any of its points */
    double max_grade; /* as a fraction */
    uint8_t *marks;   /* one of the above for each stretch of the curve */
    bool may_ease;    /* this is an edit that brings no profile of its own */

    /* The part of the curve that is looked at: all of a new one, else what is open and a stretch to either side. One
     * more entry marks the end. */
    size_t first_stretch, stretch_count;
    course_stretch *stretches;
    struct {
        course_node *items;
        size_t count, capacity;
    } nodes;
} course;

/* False, with nothing to free, if its points are as they were. Points that lack a Z keep the one that they had, unless
 * they lie near a change, or the grade needs them to give way, or the list has not changed in any other way. */
bool course_begin(course *self, drape_target target, double max_grade);
void course_free(course *self);

/* Lays a node on each point, at most `step_m` apart on the open stretches, and at each of the `extra` distances, which
 * are in order. Only nodes of open stretches know the ground. */
void course_lay_nodes(course *self, drape_ground *ground, double step_m, const double *extra, size_t extra_count);
course_node *course_nearest_node(const course *self, double along);

/* To the centimetre where a step of that length leaves the grade alone, else to the millimetre. */
double course_round_z(double z, double step_m, double max_grade);

/* Puts the nodes' heights into the curve, with as few rises as keep it within a few centimetres of them. Where it is
 * steeper than `max_grade` between nodes that are not, this lowers their `most_grade` and returns false. */
bool course_settle(course *self);

/* Writes the fields `points` and `profile`. */
void course_store(const course *self);

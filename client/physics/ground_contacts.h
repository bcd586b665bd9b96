/* Where a solid touches the ground's triangles. ODE's own height field has no holes, and its triangle meshes have no
 * inside and would have to be rebuilt after each edit. */
#pragma once

#include "physics/environment.h"

typedef enum solid_shape { SOLID_SPHERE, SOLID_BOX, SOLID_CAPSULE, SOLID_SHAPE_COUNT } solid_shape;

/* A capsule lies along its third axis, and its half size there includes the cap. */
typedef struct solid {
    solid_shape shape;
    double half_size[3];
    vector centre, axes[3];
} solid;

enum { MAX_GROUND_CONTACTS = 12 };

typedef struct ground_contact {
    vector place, normal; /* the normal points out of the ground */
    double depth;
} ground_contact;

typedef struct ground_contacts {
    ground_contact items[MAX_GROUND_CONTACTS]; /* the deepest, if there are more */
    int count;
} ground_contacts;

void ground_contacts_add(ground_contacts *self, ground_contact contact);

/* No point of the solid is further from its centre. At most a metre. */
double solid_reach(const solid *self);

/* The middle of a capsule's cap, for a sign of -1 or 1; and a box's corner, with a bit of the index for each axis. */
vector solid_end(const solid *self, double sign);
vector solid_corner(const solid *self, int index);

/* What lies within a solid's reach, seen from above. */
typedef struct ground_survey {
    bool is_here, has_hole;
    double highest, spacing_m;
    uint64_t signature; /* changes when that ground does */
} ground_survey;

ground_survey ground_survey_under(const solid *self, const environment *around);

/* The solid's centre is above the surface, and the survey found the ground to be here. */
void ground_contacts_find(const solid *self, const environment *around, const ground_survey *survey,
                          ground_contacts *out);

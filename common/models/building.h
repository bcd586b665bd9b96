/* The triangles of a building: walls down to the ground, storeys with windows, a door and a roof. */
#pragma once

#include "models/floor_plan.h"
#include "models/model.h"

#define BUILDING_EAVES_M 1.0 /* nothing reaches further beyond the outline */

/* The coarse form has no eaves or door, and the plain one a flat roof. Each departs by about so much from the fine one.
 */
typedef enum building_form { FORM_FINE, FORM_COARSE, FORM_PLAIN } building_form;
#define BUILDING_COARSE_M 0.5
#define BUILDING_PLAIN_M 2.5

/* In the order of the field's choices. */
typedef enum roof_style { ROOF_AUTO, ROOF_GABLED, ROOF_HIPPED, ROOF_FLAT } roof_style;

typedef struct wall_foot {
    double low_m, high_m; /* of the ground along one wall */
} wall_foot;

/* Heights count from its floor. */
typedef struct building {
    const floor_plan *plan;
    const wall_foot *feet; /* one for each wall */
    double bottom_m, height_m;
    roof_style style;
    const uint8_t *wall_color, *roof_color; /* three bytes of sRGB, or NULL for one that `seed` picks */
    uint32_t seed;
    double origin[3]; /* where the plan's origin and the floor lie in the model */
} building;

/* Adds triangles, and closes no part. */
void building_add(model_draft *draft, const building *described, building_form form);

/* The triangles since the last level become one, with a part for each picture. */
void building_close_level(model_draft *draft, float error_m);

/* As model_complete. The model points to the shared pictures. */
terrane_model *building_complete(model_draft *draft);

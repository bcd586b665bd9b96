/* Settles what a map leaves open or gets wrong, by the ground, so that its lines can be draped. Not for other rooms. */
#pragma once

#include "compose/survey_cover.h"
#include "history/world.h"

/* Turns rivers that run uphill, and raises the maxGrade of roads that would otherwise leave the ground. Lines that
 * have heights stay as they are. Appends lines to `notes`. */
void map_fitting_apply(world *self, mission *drawn, survey_cover *data, buffer *notes);

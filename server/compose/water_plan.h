/* The parts of a plan that water needs. Not for other rooms. */
#pragma once

#include "compose/layer_stack.h"

/* For a plan of a water page, which has no steps; or for one of heights, once it has its pieces. */
void water_plan_complete(const layer_stack *stack, page_plan *plan);

/* The plan of a scatter page: masks, then each brush layer's planes of plants, and the pages that may have holes. */
#pragma once

#include "compose/layer_stack.h"

typedef page_plan page_planner(layer_stack *stack, const brushwork *strokes, page_key key);

/* `plan` has its key. `plan_heights` gives the steps of a page of heights. */
void scatter_plan_complete(layer_stack *stack, const brushwork *strokes, page_planner *plan_heights, page_plan *plan);

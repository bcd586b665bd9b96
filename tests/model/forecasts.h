/* What the files behind model_forecast share. Each forecaster finds `out` saying that nothing changes. */
#pragma once

#include "model.h"

typedef void forecaster(model *self, const step *asked, forecast *out);

forecaster forecast_dab, forecast_set, forecast_new, forecast_duplicate, forecast_delete, forecast_move, forecast_group,
    forecast_undo, forecast_redo, forecast_rollback, forecast_reload;

/* Puts the heights right once all else has been taken back. */
void forecast_replay(const model *self, edit_set taken, forecast *out);

/* Adds what a dab does to the heights of a layer of `met`. */
void dab_shape(const step *asked, const scene *met, const catalogue *known, int layer, brushing *strokes);

/* Sets the step's KEY=VALUE options as fields. False if a value is one that its field does not take. */
bool item_take_fields(item *self, const step *asked);

/* The items that an edit changed, or began or ceased to use. */
item_set edit_find_touched(const edit *self, const catalogue *known);

/* True if the scene has a material and a brush layer beside `gone`. */
bool scene_is_complete_without(const scene *self, const catalogue *known, item_set gone);

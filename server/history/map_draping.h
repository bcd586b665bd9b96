/* Gives a map's objects their heights. Not for other rooms. */
#pragma once

#include "compose/survey_cover.h"
#include "history/edit_draft.h"

/* `group` holds them, and is not in the world yet. */
status map_draping_apply(world *self, object *group, survey_cover *data, edit_draft *out, fault *why);

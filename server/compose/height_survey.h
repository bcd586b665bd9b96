/* The level-0 heights of a rectangle. */
#pragma once

#include "compose/cover.h"

/* The southern row first. The caller frees them. With `lifted`, they are without the layers that it holds. */
int32_t *height_survey_read(const snapshot *source, composer *tool, rect samples, const cover *lifted);

/* The heights of a rectangle. */
#pragma once

#include "compose/cover.h"

/* On level 0, the southern row first. The caller frees them. With `lifted`, they are without the layers that it holds.
 */
int32_t *height_survey_read(const snapshot *source, composer *tool, rect samples, const cover *lifted);

/* The same for any level, and to the millimetre rather than to the level's step. */
int32_t *height_survey_read_exactly(const snapshot *source, composer *tool, int32_t level, rect samples,
                                    const cover *lifted);

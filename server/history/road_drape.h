/* The row of drape.c for roads. Not for other rooms. */
#pragma once

#include "history/drape.h"
#include "history/drape_ground.h"

status road_drape_all(drape_ground *ground, const drape_targets *targets, buffer *notes, fault *why);

/* The rows of drape.c for lakes and rivers. Not for other rooms. */
#pragma once

#include "history/drape.h"
#include "history/drape_ground.h"

/* Gives a level to each lake that has none. */
status lake_drape_all(drape_ground *ground, const drape_targets *targets, buffer *notes, fault *why);

/* Roads and lakes that are draped with them must have their heights already. */
status river_drape_all(drape_ground *ground, const drape_targets *targets, buffer *notes, fault *why);

/* The world's materials as thumbnails to paint with. */
#pragma once

#include "editor/workbench.h"

typedef struct palette palette;

palette *palette_create(void);
void palette_destroy(palette *self);

/* As part of a panel. Thumbnails are made on workers, and show as they come. */
void palette_show(palette *self, workbench *bench);

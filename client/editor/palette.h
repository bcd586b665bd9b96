/* The world's materials as thumbnails to paint with. */
#pragma once

#include "base/bounds.h"
#include "editor/workbench.h"
#include "render/layer_job.h"

typedef struct thumbnail {
    uint32_t texture;
    uint64_t content;
    layer_job *making;
} thumbnail;

/* Starts as {0}. */
typedef struct palette {
    workers *makers; /* NULL until it is first shown */
    thumbnail thumbnails[MATERIAL_MAX_ID + 1];
} palette;

void palette_free(palette *self);

/* As part of a panel. Thumbnails are made on workers, and show as they come. */
void palette_show(palette *self, workbench *bench);

/* Roads, rivers and outlines in the window: which one lies under the mouse, and the selected one's line. */
#pragma once

#include "commands/object_line.h"
#include "editor/workbench.h"

/* The selected object's line. Starts as {0}. */
typedef struct line_view {
    terrane_id object;
    uint64_t revision, ground_revision;
    bool lies_on_ground;     /* an outline that has no level of its own */
    const field_spec *field; /* NULL if it has no points that the editor can change */
    spline curve;
    double length_m, steepest;
} line_view;

void line_view_free(line_view *self);

/* Reads it again if the selection or the objects have changed. */
void line_view_update(line_view *self, const workbench *bench);

static inline bool line_view_is_outline(const line_view *self) {
    return self->field && self->field->type == FIELD_OUTLINE;
}

/* The place half way from a point to the one that follows it. False if none follows. */
bool line_view_find_middle(const line_view *self, size_t index, vector *out);

void line_view_draw(const line_view *self, const workbench *bench);

/* The road, river or lake that shows under the mouse, or 0. Not the sea, which would hide all stamps under it. */
terrane_id line_view_pick(const workbench *bench);

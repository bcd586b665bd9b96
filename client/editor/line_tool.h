/* Lays roads and rivers a click at a time, and fills lakes. Each click is one step, which everyone sees. */
#pragma once

#include "editor/point_handles.h"

/* Starts as {0}. */
typedef struct line_tool {
    size_t laid;    /* points since the line was begun, or taken up again */
    tool used;      /* for those */
    vector last;    /* the server may not have it yet */
    bool goes_back; /* before the first point, and not after the last */
    bool is_new;    /* begun with these clicks, and no handle was touched, so none of its heights is chosen */
    bool may_close; /* the handle that is held is the other end of the line */
    char name[160]; /* of the object, once it has two points */
} line_tool;

/* With a line of the tool's class selected, it goes on from that line's nearer end. */
void line_tool_press(line_tool *self, point_handles *points, workbench *bench);

/* Call these after a handle is pressed, and after it is released. A click on the other end of the line that is being
 * laid closes it to a loop. */
void line_tool_press_handle(line_tool *self, const point_handles *points, const workbench *bench);
void line_tool_release_handle(line_tool *self, point_handles *points, workbench *bench);

/* Shows what a click would do. */
void line_tool_draw(line_tool *self, point_handles *points, workbench *bench);

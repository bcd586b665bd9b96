/* An OpenGL 3.3 context without a window or a display, through EGL. */
#pragma once

#include "render/renderer.h"

typedef struct offscreen offscreen;

/* Makes the context current on this thread. */
status offscreen_open(offscreen **out, fault *why);
void offscreen_close(offscreen *self);

gl_function offscreen_find_function(const char *name);

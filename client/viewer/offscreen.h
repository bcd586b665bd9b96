/* An OpenGL 3.3 context without a window or a display, through EGL. */
#pragma once

#include "render/renderer.h"

/* Makes the context current on this thread. Closing ends the thread's current one, if it has any. */
status offscreen_open(fault *why);
void offscreen_close(void);

gl_function offscreen_find_function(const char *name);

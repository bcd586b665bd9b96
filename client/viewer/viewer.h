/* The drawing client: a camera, a renderer and a console, in a window or without one. */
#pragma once

#include "commands/console.h"

typedef struct viewer_desc {
    terrane_connect_desc server;
    int width, height;
    bool headless;
    word_list commands;
} viewer_desc;

/* Returns when the user quits, a command fails, or, headless, the commands are done. Failures are reported through the
 * console. A window without commands outlasts its connection, and asks for another. */
void viewer_run(const viewer_desc *desc, console *host);

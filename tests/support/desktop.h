/* A virtual X display of the test's own, and what a person would do on it. */
#pragma once

#include "support/pictures.h"

/* Starts Xvfb, and points DISPLAY at it. Windows open in its top left corner, for someone who has seen the help
 * card. */
void desktop_start(void);
const char *desktop_settings_path(void);

/* Fills the picture with what the screen shows in that corner. */
void desktop_look(image view);

/* Waits for the one visible window named Terrane, gives it the keyboard, and returns its id. */
const char *desktop_find_window(void);

/* Runs xdotool, and returns the first line that it prints, if any. */
const char *desktop_do(const char *const *words);

/* As a window manager would on a click on the close button. */
void desktop_close_window(const char *id);

/* As a compositing window manager would, which keeps the window mapped for its preview. So a test can still type into
 * it, and see whether it draws. */
void desktop_set_minimised(const char *id, bool is_minimised);

/* Sets the dots per inch that programs started afterwards see. */
void desktop_set_density(int dpi);

/* As a file manager would, through XDND, at a point of the window. `path` is absolute. */
void desktop_drop_file(const char *id, int x, int y, const char *path);

/* Draws a client's view with OpenGL 3.3. Every call needs the context to be current. */
#pragma once

#include "base/status.h"

#include <terrane.h>

#define NO_OPENGL_FORMAT                                                                                               \
    "OpenGL 3.3 is not available (%s); update the graphics driver, or install Mesa's libgl1-mesa-dri"

typedef struct renderer renderer;
typedef void (*gl_function)(void);

/* The shaders know these numbers. A silhouette is white ground on black. */
typedef enum draw_mode { DRAW_SHADED, DRAW_WIREFRAME, DRAW_LEVELS, DRAW_SILHOUETTE } draw_mode;

typedef struct frame_desc {
    terrane_pose eye; /* the client's viewpoint */
    int width, height;
    draw_mode mode;
} frame_desc;

/* Of the last frame. */
typedef struct render_counters {
    uint64_t triangles, draw_calls, bytes_uploaded;
} render_counters;

status renderer_create(gl_function (*find_function)(const char *name), renderer **out, fault *why);
void renderer_destroy(renderer *self);

/* Draws into a picture of the renderer's own. Whatever has not arrived is drawn from a coarser level. */
void renderer_draw(renderer *self, const terrane_client *client, const frame_desc *frame);

/* Copies that picture to the window, with a line of ASCII text over it. */
void renderer_present(renderer *self, const char *text, float text_scale);

/* Three bytes a pixel, the top row first. The caller frees it. */
status renderer_read_picture(renderer *self, uint8_t **rgb, fault *why);

render_counters renderer_get_counters(const renderer *self);

/* Draws a client's view with OpenGL 3.3. Every call needs the context to be current. */
#pragma once

#include "base/status.h"

#include <terrane.h>

#define NO_OPENGL_FORMAT                                                                                               \
    "OpenGL 3.3 is not available (%s); update the graphics driver, or install Mesa's libgl1-mesa-dri"

/* What a frame may send to the GPU. The rest waits, and is drawn from a coarser level or as a mean colour. */
enum { UPLOAD_BYTES_MOVING = 1000 * 1000, UPLOAD_BYTES_STILL = 16 * 1000 * 1000 };

typedef struct renderer renderer;
typedef void (*gl_function)(void);

/* shaders/prelude.glsl repeats these. A silhouette is white ground on black. */
typedef enum draw_mode {
    DRAW_SHADED,
    DRAW_WIREFRAME,
    DRAW_LEVELS,
    DRAW_SILHOUETTE,
    DRAW_TILES,
    DRAW_NORMALS,
    DRAW_MATERIALS
} draw_mode;

/* A capsule lies along its Z, and its half size is {r, r, r + half the cylinder's length}. */
typedef enum shape_kind { SHAPE_BOX, SHAPE_SPHERE, SHAPE_CAPSULE } shape_kind;

typedef struct render_shape {
    shape_kind kind;
    double position[3];
    float rotation[4]; /* a unit quaternion: w, x, y, z */
    float half_size[3];
    float color[3]; /* sRGB, 0 to 1 */
} render_shape;

/* Hidden by the ground, unless it lies only a little under it. */
typedef struct render_line {
    double from[3], to[3];
    float color[3];
} render_line;

typedef struct frame_desc {
    terrane_pose eye; /* the client's viewpoint */
    int width, height;
    draw_mode mode;
    bool frozen;   /* keeps the triangles, the culling and the pages of the last frame that was not */
    double time_s; /* of a frame in a window, where water moves and motion may be drafted; otherwise 0 */

    const render_shape *shapes;
    const render_line *lines;
    size_t shape_count, line_count;
} frame_desc;

/* Of the last frame. */
typedef struct render_counters {
    uint64_t triangles, draw_calls, bytes_uploaded;
    uint64_t ground_triangles;
    uint64_t instances;     /* scattered and placed things in view */
    uint64_t rings;         /* levels that have triangles */
    uint64_t texture_bytes; /* all that the renderer holds, its pictures included */
    double placing_s;       /* of the processor, for placing instances and surveying the canopy */
} render_counters;

/* Starts at medium quality, or at low on a software renderer. */
status renderer_create(gl_function (*find_function)(const char *name), renderer **out, fault *why);

/* Call it before its client is disconnected. */
void renderer_destroy(renderer *self);

/* Both take a word as the user typed it. "frozen" leaves the mode as it is, and "shaded" also thaws. */
status renderer_set_quality(renderer *self, const char *word, fault *why);
status renderer_choose_mode(frame_desc *frame, const char *word, fault *why);

const char *renderer_get_quality(const renderer *self);

/* Draws into a picture of the renderer's own, and never waits. Has the client stream what the quality needs. A renderer
 * stays with one client. */
void renderer_draw(renderer *self, terrane_client *client, const frame_desc *frame);

/* True if drawing the last frame again might show more: something is still on its way to the GPU, or water moves. */
bool renderer_is_busy(const renderer *self);

/* Takes in all that has come, without a limit and without drawing. True once the next frame will be complete; until
 * then, poll the client and call again. */
bool renderer_catch_up(renderer *self, terrane_client *client, const frame_desc *frame);

/* Copies the picture to the window, with a line of text over it. */
void renderer_present(renderer *self, const char *text, float text_scale);

/* Fills the window with a plain colour and a line of text. Unlike a first frame, this takes no time to prepare. */
void renderer_present_notice(renderer *self, const char *text, float text_scale, int width, int height);

/* Three bytes a pixel, the top row first. The caller frees it. */
status renderer_read_picture(renderer *self, uint8_t **rgb, fault *why);

/* The point of the drawn ground, a thing or a body that a pixel shows, counted from the top left. False for sky. Waits
 * for the GPU. */
bool renderer_pick(const renderer *self, int x, int y, double point[3]);

/* The driver's name for what draws. */
const char *renderer_get_device(void);

render_counters renderer_get_counters(const renderer *self);

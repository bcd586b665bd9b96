/* What is the same for a whole frame. */
#pragma once

#include "render/air.h"
#include "render/camera.h"
#include "render/gpu.h"
#include "render/quality.h"
#include "render/renderer.h"

/* What a frame has cost so far, and what it may. */
typedef struct frame_cost {
    render_counters spent;
    uint64_t upload_limit;
    double spare_ms, deadline_s; /* what each timed step may take, and when the present one must end */
    bool is_limited;             /* false while catching up */
    bool has_left_work;
} frame_cost;

typedef struct scene {
    const terrane_client *client;
    frame_cost *cost;
    double time_s;
    camera sight;
    camera centre; /* what the triangles are chosen and culled for: the same as `sight` unless they are frozen */
    int lines;     /* the picture's height in pixels, however many samples are drawn */
    terrane_view view;
    air weather;
    const quality *effort;
    draw_mode mode;
    float base_height_m, height_step_m;
    gpu *device;
    const gpu_texture *variation;
} scene;

/* Makes a variant of a program current, with the uniforms of the camera and the air. */
GLuint scene_use_program(const scene *self, program_kind which, unsigned options);

/* WITH_CLOUDS or nothing. */
unsigned scene_cloud_option(const scene *self);

/* Counts an upload if the frame has room for it. Otherwise notes that work is left. */
bool scene_may_upload(frame_cost *cost, size_t size);

/* Starts a step of work whose jobs each ask for time first. Without time, that notes that work is left. */
void scene_start_timing(frame_cost *cost);
bool scene_has_time(frame_cost *cost);

/* The pixels that a metre spans one metre ahead. A picture of more than 1,080 lines counts as one of 1,080. */
float scene_focal_pixels(const scene *self);

/* Runs the current program, which has screen.vert, on each pixel whose depth passes `test` against `depth`. */
void scene_cover_screen(GLuint id, GLenum test, float depth, frame_cost *cost);

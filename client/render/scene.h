/* What is the same for a whole frame: the camera, the light and the air. The GPU sees everything relative to the eye.
 */
#pragma once

#include "render/program.h"
#include "render/renderer.h"

typedef struct scene {
    terrane_pose eye;
    terrane_view view;
    draw_mode mode;
    float right[3], up[3], forward[3];
    float half_width, half_height; /* of the picture, one metre ahead */

    float to_sun[3], sun_light[3], sky_light[3], fog_color[3]; /* colours are linear */
    float fog_density, fog_offset_m, atmosphere_m, visible_m;
    float base_height_m;
} scene;

scene scene_read(const terrane_client *client, const frame_desc *frame);

/* Those of shaders/prelude.glsl, on the current program. */
void scene_set_uniforms(const scene *self, GLuint program);

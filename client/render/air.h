/* The light, the fog and the colours of the sky, as a mission's Sun and Level give them. Colours are linear. */
#pragma once

#include "render/program.h"

#include <terrane.h>

enum { FOG_LAYERS = 3 };

/* shaders/air.glsl and shaders/sky.glsl say what each is. */
typedef struct air {
    float to_sun[3], sun_light[3], sky_light[3];
    float fog_color[3], glow_color[3], zenith_color[3], cloud_light[3], cloud_shade[3];
    float fog_density, fog_offset_m, atmosphere_m, haze_start_m, visible_m;
    float fog_layers[FOG_LAYERS][3];
    float cloud_cover;
    bool is_clear_day;
} air;

air air_read(const terrane_client *client);
void air_set_uniforms(const air *self, GLuint id);

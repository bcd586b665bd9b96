#version 330 core
// Stands before every shader. Positions are metres from the eye, with X east, Y north and Z up; colours are linear.
// Every loop counts up to a constant, whatever else may end it sooner: a NaN must not be able to hang the GPU.

const int LEVELS = 15;

// The draw_mode of renderer.h.
const int SHADED = 0, WIREFRAME = 1, SHOW_LEVELS = 2, SILHOUETTE = 3, SHOW_TILES = 4, SHOW_NORMALS = 5,
          SHOW_MATERIALS = 6;

uniform int mode;
uniform vec3 eye_right, eye_up, eye_forward;
uniform vec2 half_picture, picture_pixels;
uniform float eye_height;
uniform vec3 to_sun, sun_light, sky_light;

// The eye's place within the two periods of camera.h, which every pattern's own period divides.
const float FINE_PERIOD = 4096.0, WIDE_PERIOD = 131072.0;
uniform vec3 eye_in_fine_period, eye_in_wide_period;

// To sRGB, with a little noise against bands in smooth gradients.
vec4 to_screen(vec3 color, vec2 pixel) {
    color = clamp(color, 0.0, 1.0);
    vec3 encoded = mix(12.92 * color, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
    float grain = fract(dot(pixel, vec2(0.7548777, 0.5698403))) - 0.5;
    return vec4(encoded + grain / 255.0, 1.0);
}

// Within a third of a percent of the exact curve, and far cheaper.
vec3 from_srgb(vec3 encoded) {
    return encoded * (encoded * (encoded * 0.3053 + 0.6822) + 0.0125);
}

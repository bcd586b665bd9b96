#version 330 core
// Stands before every shader. Positions are metres from the eye, with X east, Y north and Z up; colours are linear.

const int LEVELS = 15;
const int TEXTURE_SIDE = 640;
const int PATCH_CELLS = 16;

uniform vec3 eye_right, eye_up, eye_forward;
uniform vec2 half_picture;
uniform float eye_height;
uniform vec3 to_sun, sun_light, sky_light;
uniform vec3 fog_color;
uniform float fog_density, fog_offset, atmosphere_height, visible_distance;

// The fog, with the glow that haze has around the sun. The sky meets the horizon in this colour.
vec3 haze_color(vec3 direction) {
    float towards_sun = max(dot(direction, to_sun), 0.0);
    float glow = towards_sun * towards_sun;
    glow *= glow;
    return fog_color + sun_light * (0.10 * glow * glow);
}

vec3 sky_color(vec3 direction) {
    vec3 zenith = sky_light * vec3(0.42, 0.72, 1.30);
    float clear = 1.0 - exp(-4.5 * max(direction.z, 0.0));
    return mix(haze_color(direction), zenith + haze_color(direction) - fog_color, clear);
}

// To sRGB, with a little noise against bands in smooth gradients.
vec4 to_screen(vec3 color, vec2 pixel) {
    color = clamp(color, 0.0, 1.0);
    vec3 encoded = mix(12.92 * color, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
    float grain = fract(dot(pixel, vec2(0.7548777, 0.5698403))) - 0.5;
    return vec4(encoded + grain / 255.0, 1.0);
}

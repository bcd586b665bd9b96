// Light, and the fog between a surface and the eye. Fog and sky are mixed after tone mapping, so that a mission's
// fogColor is what the screen shows.
const int FOG_LAYERS = 3;

uniform vec3 fog_color, glow_color;
uniform float fog_density, fog_offset, atmosphere_height; // Torque3D's fog
uniform float haze_start, visible_distance;               // TGE's; it starts beyond all ground if there is none
uniform vec3 fog_layers[FOG_LAYERS];                      // TGE's too: opacity a metre, bottom, top
uniform bool is_clear_day;                                // the mission leaves the air to us

// A film-like curve: a slight toe, and a long shoulder that keeps the shape of sunlit snow.
vec3 tone_map(vec3 light) {
    return light * (light + 0.03) / (light * (0.86 * light + 0.4) + 0.062);
}

// `sunshine` and `openness` are the shares of the sun and of the sky that reach the surface.
vec3 light_surface(vec3 albedo, vec3 normal, float sunshine, float openness) {
    vec3 from_ground = vec3(0.07, 0.07, 0.05) * (sun_light * max(to_sun.z, 0.0) + sky_light);
    vec3 ambient = mix(from_ground, sky_light, 0.55 + 0.45 * normal.z);
    return tone_map(albedo * (sunshine * max(dot(normal, to_sun), 0.0) * sun_light + openness * ambient));
}

// The fog, with the glow that haze has around the sun. The sky meets the horizon in this colour.
vec3 haze_color(vec3 direction) {
    float facing = 0.5 + 0.5 * dot(direction, to_sun), wide = facing * facing * facing * facing;
    float narrow = wide * wide * wide * wide;
    return fog_color + glow_color * (0.45 * wide + 0.55 * narrow * narrow);
}

// Haze lies low, and the air itself reaches far higher. Each thins exponentially with height, so its mean along a
// line of sight has a closed form.
float clear_day_visibility(vec3 position) {
    const vec2 DENSITIES = vec2(3.2e-5, 1.0e-5), SCALE_HEIGHTS = vec2(1400.0, 8000.0);
    vec2 climb = max(abs(position.z), 1.0) / SCALE_HEIGHTS;
    vec2 at_bottom = DENSITIES * exp(-max(eye_height + min(position.z, 0.0), 0.0) / SCALE_HEIGHTS);
    // It thickens towards the end of the ground, which would otherwise stand out as a rim.
    float to_end = smoothstep(0.3, 1.25, length(position.xy) / max(visible_distance, 20000.0));
    return exp(-length(position) * dot(at_bottom, (1.0 - exp(-climb)) / climb)) * (1.0 - to_end * to_end);
}

float visibility_of(vec3 position) {
    if (is_clear_day) return clear_day_visibility(position);
    float distance_m = length(position), height = eye_height + position.z;
    float thinning = atmosphere_height > 0.0 ? max(1.0 - height / atmosphere_height, 0.0) : 1.0;
    float clear = clamp((visible_distance - distance_m) / max(visible_distance - haze_start, 1e-3), 0.0, 1.0);
    clear = distance_m < haze_start ? 1.0 : clear * clear;
    vec2 climb = vec2(min(eye_height, height), max(eye_height, height) + 0.01);
    for (int i = 0; i < FOG_LAYERS; i++) {
        float within = max(min(climb.y, fog_layers[i].z) - max(climb.x, fog_layers[i].y), 0.0);
        clear -= fog_layers[i].x * distance_m * within / max(climb.y - climb.x, 0.01);
    }
    return max(clear, 0.0) * exp(-fog_density * max(distance_m - fog_offset, 0.0) * thinning);
}

vec3 add_fog(vec3 lit, vec3 position) {
    vec3 visibility = vec3(visibility_of(position));
    if (is_clear_day) visibility = pow(visibility + 1e-9, vec3(0.7, 0.9, 1.25)); // thin haze is blue
    return mix(haze_color(normalize(position)), lit, visibility);
}

// Everything fades into the sky before the ground ends.
float vanishing_at(vec3 position) {
    return smoothstep(0.8, 1.0, length(position.xy) / visible_distance);
}

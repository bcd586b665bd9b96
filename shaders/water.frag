// Water, over the finished picture. Each ray is cut with the surfaces exactly, so a shore is soft at any distance.
uniform sampler2D variation;
#include "rays.glsl"
#include "levels.glsl"
#include "relief.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "sky.glsl"

const int MAX_WATERS = 8;
const int HALVINGS = 3, MAX_PROBES = 32 + 2 + HALVINGS; // with the most reflection steps of quality.c
const float DAMP_HEIGHT = 0.18; // above the surface, to which the ground is wet

struct Water {
    vec3 centre;       // of the surface
    vec4 to_footprint; // a 2 x 2 matrix that takes the surface into -1 to 1
    vec4 color;        // and its opacity a metre
};

uniform Water waters[MAX_WATERS];
uniform int water_count, reflection_steps;
uniform vec4 around_eye; // likewise a colour and an opacity, when the eye is under water
uniform float time_s;
uniform sampler2D drawn, ripples;

out vec4 color;

// The first surface that the ray meets before `ahead`, or that the ground there lies just above. -1 for none.
int find_surface(vec3 ray, float ahead, out float surface_ahead) {
    int found = -1;
    surface_ahead = NOTHING_THERE;
    for (int i = 0; i < MAX_WATERS && i < water_count; i++) {
        float t = waters[i].centre.z / ray.z;
        vec2 within = abs(mat2(waters[i].to_footprint) * (t * ray.xy - waters[i].centre.xy));
        bool is_met = t < ahead || (ray.z < 0.0 && ahead * ray.z < waters[i].centre.z + DAMP_HEIGHT);
        if (t > 0.0 && t < surface_ahead && is_met && max(within.x, within.y) <= 1.0) found = i, surface_ahead = t;
    }
    return found;
}

vec3 drawn_at(vec2 pixel) {
    return from_srgb(texelFetch(drawn, ivec2(clamp(pixel, vec2(0.0), picture_pixels - 1.0)), 0).rgb);
}

// Three trains of ripples that cross, and gusts that roughen them in patches.
vec2 ripple_slope(vec3 position, float footprint_m) {
    vec2 place = eye_in_fine_period.xy + position.xy;
    mat2 turn = mat2(2.0, 1.0, -1.0, 2.0);
    float lod = log2(footprint_m * 256.0);
    vec2 small = textureLod(ripples, turn * place / 16.0 + time_s * vec2(0.03, 0.02), lod - 2.8).rg - 0.5;
    vec2 middle = textureLod(ripples, place / 32.0 - time_s * vec2(0.02, 0.005), lod - 5.0).rg - 0.5;
    vec2 large = textureLod(ripples, place * turn / 512.0 + time_s * vec2(0.0, 0.005), lod - 7.8).rg - 0.5;
    float gust = textureLod(variation, place / 2048.0, lod - 11.0).z;
    return (0.16 * small * turn + 0.3 * middle + 0.06 * turn * large) * (0.15 + 2.2 * gust * gust);
}

// Follows the mirrored ray over the picture in growing steps, then halves the last step. Alpha is the share found.
vec4 mirrored_ground(vec3 position, vec3 direction) {
    float before = 0.0, after = -1.0, reach = 0.02 * length(position) + 0.5;
    float growth = pow(0.7 * visible_distance / reach + 1.0, 1.0 / float(reflection_steps));
    float start = dot(position, eye_forward), pace = max(dot(direction, eye_forward), 1e-3);
    vec2 hit = vec2(0.0);
    int last = reflection_steps + 1;
    for (int i = 0; i < MAX_PROBES && i <= last; i++) {
        vec3 probe = position + reach * direction;
        float ahead = dot(probe, eye_forward), next = reach * growth;
        vec2 on_screen = vec2(dot(probe, eye_right), dot(probe, eye_up)) / (max(ahead, 0.01) * half_picture);
        float ground = metres_ahead((0.5 + 0.5 * clamp(on_screen, -0.999, 0.999)) * picture_pixels);
        if (ground < ahead && ground > 0.9 * start) {
            if (after < 0.0) last = i + HALVINGS;
            after = reach, hit = on_screen;
        } else {
            before = reach;
            // A full step could carry it over the peak that it is heading for.
            if (ground > ahead && probe.z * ground / ahead > position.z) next = min(next, 1.12 * (ground - start) / pace);
        }
        reach = after < 0.0 ? next : 0.5 * (before + after);
    }
    return vec4(drawn_at((0.5 + 0.5 * hit) * picture_pixels), after < 0.0 ? 0.0 : 1.0 - smoothstep(0.85, 1.0, hit.y));
}

// Red goes first. What water scatters back, it lets through best.
vec3 transmittance(vec4 water, float metres) {
    vec3 hue = water.rgb / max(max(water.r, water.g), max(water.b, 1e-4));
    return exp(-water.a * metres * (vec3(2.6, 1.3, 1.5) - vec3(1.2, 0.7, 0.7) * hue));
}

vec3 scattered(vec4 water, float sunshine) {
    return light_surface(0.45 * water.rgb, vec3(0.0, 0.0, 1.0), sunshine, 1.0);
}

vec3 seen_from_above(vec3 ray, float ahead, float surface_ahead, vec4 water) {
    vec3 position = ray * surface_ahead, direction = normalize(ray), behind = drawn_at(gl_FragCoord.xy);
    float depth = (ahead - surface_ahead) * -ray.z, distance_m = length(position);
    float footprint_m = distance_m / picture_pixels.y / sqrt(max(-direction.z, 0.01));
    float wetness = smoothstep(0.0, 0.05 + 0.0002 * distance_m, depth);
    vec2 slope = ripple_slope(position, footprint_m) * (0.3 + 0.7 * smoothstep(0.0, 1.5, depth));
    vec3 normal = normalize(vec3(-slope, 1.0));
    float sunshine = relief_at(position).sunshine;
#ifdef CLOUDS
    sunshine *= sunshine_through_clouds(position);
#endif

    // The bed, bent by the ripples unless that would pick up something in front of the water.
    vec2 bent = gl_FragCoord.xy + slope * picture_pixels.y * min(depth, 1.0) * 0.6 / (distance_m + 2.0);
    bent = clamp(bent, vec2(0.0), picture_pixels - 1.0);
    vec3 bed = drawn_at(metres_ahead(bent) > surface_ahead ? bent : gl_FragCoord.xy);
    float visibility = visibility_of(position);
    vec3 haze = haze_color(direction) * (1.0 - visibility);
    bed = max(bed - haze, 0.0) * (1.0 - 0.38 * smoothstep(-DAMP_HEIGHT, -0.3 * DAMP_HEIGHT, depth));
    float steepness = sqrt(1.0 - 0.56 * (1.0 - direction.z * direction.z)); // of the refracted ray
    vec3 body = mix(visibility * scattered(water, 0.7 + 0.3 * sunshine), bed,
                    transmittance(water, max(depth, 0.0) * (1.0 + 1.0 / steepness)));

    // Ripples too small to see still turn their faces to the eye, and spread the sun's glint.
    float roughness = 0.02 + 0.07 * smoothstep(0.0, 3.0, footprint_m);
    float glance = 1.0 - clamp(-dot(direction, normal) + roughness, 0.0, 1.0);
    float fresnel = 0.02 + 0.98 * pow(glance, 5.0);
    vec3 mirrored = reflect(direction, normalize(vec3(-0.35 * slope, 1.0))), skyward = reflect(direction, normal);
    vec4 ground = mirrored_ground(position, vec3(mirrored.xy, max(mirrored.z, 0.002)));
    vec3 reflection = mix(sky_color(normalize(vec3(skyward.xy, abs(skyward.z) + roughness))), ground.rgb, ground.a);
    vec3 off_glint = normalize(to_sun - direction) - normal;
    float glint = exp(-dot(off_glint, off_glint) / (2.0 * roughness * roughness)) * 0.015 / roughness;
    vec3 surface = mix(body, visibility * reflection, fresnel) +
                   visibility * sunshine * (1.0 - ground.a) * glint * (0.25 + 3.0 * fresnel) * sun_light;

    float lapping = depth + 0.5 * slope.x, foam = smoothstep(0.0, 0.03, lapping) * (1.0 - smoothstep(0.03, 0.1, lapping));
    surface = mix(surface, visibility * light_surface(vec3(0.7), normal, sunshine, 1.0), 0.22 * foam);
    return mix(mix(bed, surface, wetness) + haze, behind, vanishing_at(position));
}

// The sky shows through a round window overhead, and around it the surface mirrors the deep.
vec3 seen_from_below(vec3 ray, float ahead, float surface_ahead) {
    vec3 direction = normalize(ray), deep = around_eye.rgb * (1.25 + 1.1 * direction.z);
    deep *= min(0.4 * dot(sun_light * max(to_sun.z, 0.0) + sky_light, vec3(1.0)), 1.3);
    vec3 seen = drawn_at(gl_FragCoord.xy) * transmittance(around_eye, 2.0);
    if (surface_ahead < ahead && ray.z > 0.0) {
        vec3 position = ray * surface_ahead;
        vec3 normal = normalize(vec3(1.2 * ripple_slope(position, length(position) / picture_pixels.y), -1.0));
        vec3 outward = refract(direction, normal, 1.33);
        float window = smoothstep(0.0, 0.45, -dot(outward, normal));
        vec3 glint = sun_light * pow(max(dot(outward, to_sun), 0.0), 200.0);
        seen = mix(deep * (1.0 + 2.0 * normal.x), sky_color(outward) + glint, window);
        ahead = surface_ahead;
    }
    return mix(deep, seen, transmittance(around_eye, 0.5 * ahead * length(ray)));
}

void main() {
    vec3 ray = ray_through(gl_FragCoord.xy);
    float ahead = metres_ahead(gl_FragCoord.xy), surface_ahead;
    int found = find_surface(ray, ahead, surface_ahead);
#if defined(MASK)
    if (found < 0 || ray.z >= 0.0) discard;
    color = vec4(0.0);
#elif defined(SUBMERGED)
    color = to_screen(seen_from_below(ray, ahead, surface_ahead), gl_FragCoord.xy);
#else
    color = to_screen(seen_from_above(ray, ahead, surface_ahead, waters[max(found, 0)].color), gl_FragCoord.xy);
#endif
}

// Water, over the finished picture. Each ray is cut with its surface, so a shore is soft at any distance.
uniform sampler2D variation;
#include "rays.glsl"
#include "levels.glsl"
#include "relief.glsl"
#include "holes.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "sky.glsl"
#include "waters.glsl"

const int HALVINGS = 3, MAX_PROBES = 32 + 2 + HALVINGS; // with the most reflection steps of quality.c
const float FLOW_CYCLE_S = 2.0;                         // divides the period of time_s

uniform int reflection_steps;
uniform vec4 around_eye;  // a colour and an opacity, when the eye is under water
uniform float overhead_m; // up to the surface of the lake or river that it is in
uniform float time_s;
uniform sampler2D drawn, ripples;

out vec4 color;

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

// What a current carries: the slope of its wavelets, and a pattern for foam that is drawn out along it. Two copies drift
// with the flow, and each starts again while the other hides it (Vlachos, "Water Flow in Portal 2").
vec3 carried_pattern(vec3 position, vec2 flow, float footprint_m) {
    vec2 place = eye_in_fine_period.xy + position.xy, streak = 0.13 * flow / sqrt(max(length(flow), 0.1));
    float lod = log2(footprint_m * 256.0), phase = time_s / FLOW_CYCLE_S + 2.0 * textureLod(variation, place / 256.0, 3.0).z;
    vec3 sum = vec3(0.0);
    float squares = 0.0;
    for (int copy = 0; copy < 2; copy++) {
        float age = fract(phase + 0.5 * float(copy)), weight = 1.0 - abs(2.0 * age - 1.0);
        vec2 from = place - flow * (age - 0.5) * FLOW_CYCLE_S + 5.3 * float(copy);
        vec2 wide = textureLod(ripples, from / 16.0, lod - 4.0).rg - 0.5, small = vec2(0.0);
        float froth = 0.0;
        for (int i = 0; i < 3; i++) {
            vec2 along = from + streak * float(i);
            small += textureLod(ripples, along.yx / 8.0, lod - 3.0).gr - 0.5;
            froth += textureLod(variation, along / 8.0, lod - 3.0).z - 0.5;
        }
        sum += weight * vec3(0.5 * wide + 0.25 * small, 0.8 * froth + 0.5 * (small.x + small.y));
        squares += weight * weight;
    }
    return sum * inversesqrt(squares);
}

// The share of white water. Rapids stand still while the water runs through them, so their larger pattern is fixed to the
// river: to the distance from its middle, and to the height, which shortens it where the river is steeper.
float white_water(vec3 position, Water met, float carried, float footprint_m) {
    float steep = smoothstep(1.8, 7.0, length(met.flow)), lod = log2(footprint_m * 256.0);
    vec2 course = vec2(met.offset, eye_in_fine_period.z + position.z);
    float streaks = textureLod(ripples, course / 16.0, lod - 4.0).r - 0.5;
    float steps = textureLod(ripples, course.yx / vec2(64.0, 128.0), lod - 8.0).r - 0.5;
    steps *= 1.0 - smoothstep(1.0, 4.0, footprint_m); // or a thin river would be a dashed line
    float blur = 0.3 + 0.4 * smoothstep(0.1, 1.0, footprint_m);
    return smoothstep(0.0, 0.15, steep) * smoothstep(-blur, blur + 0.2, carried + 1.5 * streaks + 1.6 * steps + 0.72 * steep - 0.62);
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

vec3 seen_from_above(vec3 ray, Water met) {
    float surface_ahead = met.ahead, depth = met.depth;
    vec4 water = met.color;
    vec3 position = ray * surface_ahead, direction = normalize(ray), behind = drawn_at(gl_FragCoord.xy);
    float distance_m = length(position), rapids = 0.0;
    float footprint_m = distance_m / picture_pixels.y / sqrt(max(dot(direction, vec3(met.tilt, -1.0)), 0.01));
    float wetness = smoothstep(0.0, 0.05 + 0.0002 * distance_m, depth);
    vec2 slope = ripple_slope(position, footprint_m) * (0.3 + 0.7 * smoothstep(0.0, 1.5, depth));
#ifdef WATER_PAGES
    float speed = length(met.flow), afar = smoothstep(1.0, 6.0, footprint_m);
    vec3 carried = carried_pattern(position, met.flow, footprint_m);
    slope = mix(slope, carried.xy * (0.25 + 0.15 * speed), smoothstep(0.0, 0.5, speed));
    rapids = mix(0.95, 0.4, afar) * white_water(position, met, carried.z, footprint_m) * smoothstep(0.0, 0.4, depth);
    rapids *= clamp(0.8 + 0.7 * carried.z + 0.8 * carried.x, 0.4, 1.0);
    // A current stirs up silt, and a swift one beats air into the water. From afar it is paler, to stand out.
    water.rgb = mix(water.rgb, vec3(0.7, 1.0, 0.85) * water.g, 0.55 * smoothstep(0.2, 1.0, speed) * (1.0 - afar));
    water += vec4(0.07, 0.12, 0.11, 0.25) * smoothstep(1.5, 7.0, speed) + vec4(0.01 * afar, 0.03 * afar, 0.04 * afar, 0.05 + 0.5 * afar) * min(speed, 1.0);
#endif
    vec3 normal = normalize(vec3(-slope - met.tilt, 1.0));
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
    vec3 body = mix(visibility * scattered(water, mix(met.flow == vec2(0.0) ? 0.7 : 0.3, 1.0, sunshine)), bed,
                    transmittance(water, max(depth, 0.0) * (1.0 + 1.0 / steepness)));

    // Ripples too small to see still turn their faces to the eye, and spread the sun's glint.
    float roughness = 0.02 + 0.07 * smoothstep(0.0, 3.0, footprint_m);
    float glance = 1.0 - clamp(-dot(direction, normal) + roughness, 0.0, 1.0);
    float fresnel = 0.02 + 0.98 * pow(glance, 5.0);
    vec3 mirrored = reflect(direction, normalize(vec3(-0.35 * slope - met.tilt, 1.0))), skyward = reflect(direction, normal);
    vec4 ground = mirrored_ground(position, vec3(mirrored.xy, max(mirrored.z, 0.002)));
    vec3 reflection = mix(sky_color(normalize(vec3(skyward.xy, abs(skyward.z) + roughness))), ground.rgb, ground.a);
    vec3 off_glint = normalize(to_sun - direction) - normal;
    float glint = exp(-dot(off_glint, off_glint) / (2.0 * roughness * roughness)) * 0.015 / roughness;
    vec3 surface = mix(body, visibility * reflection, fresnel) +
                   visibility * sunshine * (1.0 - ground.a) * glint * (0.25 + 3.0 * fresnel) * sun_light;

    float lapping = depth + 0.5 * slope.x, foam = smoothstep(0.0, 0.03, lapping) * (1.0 - smoothstep(0.03, 0.1, lapping));
    surface = mix(surface, visibility * light_surface(vec3(0.7 + 0.25 * rapids), normal, sunshine, 1.0), max(0.22 * foam, rapids));
    return mix(mix(bed, surface, wetness) + haze, behind, 1.0 - met.cover * (1.0 - vanishing_at(position)));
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
    float ahead = metres_ahead(gl_FragCoord.xy);
    Water met = find_water(ray, ahead);
#if defined(MASK)
    if (met.cover <= 0.0) discard;
    color = vec4(0.0);
#elif defined(SUBMERGED)
    float surface_ahead = overhead_m > 0.0 ? overhead_m / max(ray.z, 1e-6) : met.ahead;
    color = to_screen(seen_from_below(ray, ahead, surface_ahead), gl_FragCoord.xy);
#else
    met.cover *= light_before_pixel(texelFetch(drawn, ivec2(gl_FragCoord.xy), 0).a, (ahead - met.ahead) * length(ray));
    color = to_screen(seen_from_above(ray, met), gl_FragCoord.xy);
#endif
}

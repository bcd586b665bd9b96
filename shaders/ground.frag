// Textures, lights and fogs each pixel that the clipmap has covered.
uniform sampler2D variation;
#include "rays.glsl"
#include "levels.glsl"
#include "relief.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "cover.glsl"
#include "surface.glsl"
#include "debug.glsl"

uniform sampler2DArray tints;
uniform PageTexture tint_pages;

out vec4 color;

vec4 tint_of_level(vec3 position, int level) {
    return textureLod(tints, vec3((SAMPLE_AT(tint_pages, position, level) + 0.5) / tint_pages.side, level), 0.0);
}

// A ground colour takes the place of the materials' mean, and their pattern shows through it.
vec3 add_tint(vec3 albedo, vec3 position, Cover cover) {
    float level = level_at(position, tint_pages.half_reach, tint_pages.finest_level);
    vec4 tint = mix(tint_of_level(position, int(level)), tint_of_level(position, min(int(level) + 1, coarsest_level)),
                    fract(level));
    vec3 mean = vec3(0.0);
    for (int i = 0; i < 4; i++) mean += cover.shares[i] * material_part(max(cover.materials[i], 0), COLOR).rgb;
    float pattern = dot(albedo, vec3(1.0)) / max(dot(from_srgb(mean), vec3(1.0)), 1e-3);
    return mix(albedo, min(pattern, 2.0) * from_srgb(tint.rgb / max(tint.a, 1e-3)), tint.a);
}

void main() {
    vec3 ray = ray_through(gl_FragCoord.xy);
    float ahead = metres_ahead(gl_FragCoord.xy);
    vec3 position = ray * ahead;
    Relief relief = relief_at(position);
    vec3 normal = relief.normal;
    Spot spot = Spot(position, pixel_footprint(ray, ahead, normal), normal, length(position));

    vec4 noise = variation_at(position, sqrt(length(spot.footprint[0]) * length(spot.footprint[1])));
    noise.z -= clamp(2.0 * relief.hollowness, -0.45, 0.45); // hollows are lush, and ridges dry
    Cover cover = cover_at(position, normal, noise.xy);
    Surface surface = blend_materials(spot, cover, noise);
#ifdef TINTS
    surface.albedo = add_tint(surface.albedo, position, cover);
#endif
#ifdef DEBUG
    surface = Surface(debug_albedo(surface.albedo, spot, cover), 0.0, vec3(0.0));
#endif

    float sunshine = relief.sunshine * smoothstep(-0.08, 0.08, dot(normal, to_sun));
#ifdef CLOUDS
    sunshine *= sunshine_through_clouds(position);
#endif
    float openness = clamp(1.0 - 1.1 * relief.hollowness, 0.35, 1.15);
    vec3 bumped = normalize(normal + surface.tilt - normal * dot(normal, surface.tilt));
    vec3 lit = light_surface(surface.albedo, bumped, sunshine * (0.65 + 0.35 * openness), openness);
    color = to_screen(add_fog(lit, position), gl_FragCoord.xy);
#ifdef DEBUG
    color.rgb = debug_color(color.rgb, normal);
#endif
}

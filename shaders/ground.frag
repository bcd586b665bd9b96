// Textures, lights and fogs each pixel that the clipmap has covered. From the bottom up, its colour comes from the
// materials, photographs, stamps' colours, roads, and what brushes have painted and tinted.
uniform sampler2D variation;
#include "rays.glsl"
#include "levels.glsl"
#include "relief.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "cover.glsl"
#include "surface.glsl"
#include "photo.glsl"
#include "paving.glsl"
#include "roads.glsl"
#include "debug.glsl"
#include "marks.glsl"
#include "canopy.glsl"
#include "shelter.glsl"

// The second of each pair holds only what brushes have laid.
uniform usampler2DArray splats, brushed_splats;
uniform sampler2DArray tints, brushed_tints;
uniform PageTexture splat_pages, brushed_splat_pages, tint_pages, brushed_tint_pages;

out vec4 color;

vec4 tint_at(sampler2DArray texels, PagePlace place) {
    return mix(textureLod(texels, vec3((place.samples[0] + 0.5) / place.side, place.layers.x), 0.0),
               textureLod(texels, vec3((place.samples[1] + 0.5) / place.side, place.layers.y), 0.0), place.coarser_share);
}

// A ground colour takes the place of the materials' mean, and their pattern shows through it.
vec3 add_tint(vec3 albedo, float pattern, vec4 tint) {
    return mix(albedo, pattern * from_srgb(tint.rgb / max(tint.a, 1e-3)), tint.a);
}

// How much brighter than their mean the materials are here.
float pattern_of(vec3 albedo, Cover cover) {
    vec3 mean = vec3(0.0);
    for (int i = 0; i < 4; i++) mean += cover.shares[i] * material_part(max(cover.materials[i], 0), COLOR).rgb;
    return min(dot(albedo, vec3(1.0)) / max(dot(from_srgb(mean), vec3(1.0)), 1e-3), 2.0);
}

// Takes the roads' share out of what is painted on the ground, and puts in what is painted on them. Returns how much of
// the pixel is bare road.
float make_way(vec3 position, float share, inout Cover painted, inout float automatic) {
    float bare = share;
#ifdef BRUSHED_SPLATS
    if (share > 0.0) {
        Cover brushed = painted_at(brushed_splats, PAGE_PLACE(brushed_splat_pages, position), bare);
        bare = share * max(bare, 0.0);
        float scale = 1.0 / max(1.0 - bare, 1e-4);
        painted.shares *= (1.0 - share) * scale;
        automatic *= (1.0 - share) * scale;
        for (int i = 0; i < COVER_SLOTS; i++) add_share(painted, brushed.materials[i], share * scale * brushed.shares[i]);
    }
#endif
    return bare;
}

Surface add_roads(Surface ground, vec3 position, Roads roads, float bare, vec4 noise) {
    vec2 shares = roads.shares * bare / max(roads.shares.x + roads.shares.y, 1e-6);
    Surface sum = Surface((1.0 - bare) * ground.albedo, 0.0, (1.0 - bare) * ground.tilt);
    for (int i = 0; i < 2 && shares != vec2(0.0); i++) {
        bool is_upper = shares.x > 0.0;
        Paving paving = roads.pavings[1];
        if (is_upper) paving = roads.pavings[0];
        Surface paved = paving_surface(paving, noise);
        Cover alone = Cover(ivec4(paving.material), vec4(1.0, 0.0, 0.0, 0.0));
#ifdef BRUSHED_TINTS
        vec4 tint = tint_at(brushed_tints, PAGE_PLACE(brushed_tint_pages, position));
        paved.albedo = add_tint(paved.albedo, pattern_of(paved.albedo, alone), tint);
#endif
#ifdef DEBUG
        if (mode == SHOW_MATERIALS) paved.albedo = debug_albedo(paved.albedo, Spot(position, mat2x3(0.0), vec3(0.0), 0.0), alone);
#endif
        sum.albedo += (is_upper ? shares.x : shares.y) * paved.albedo;
        sum.tilt += (is_upper ? shares.x : shares.y) * paved.tilt;
        shares = vec2(0.0, is_upper ? shares.y : 0.0);
    }
    return sum;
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
    Cover painted = NO_COVER;
    float automatic = 1.0, on_road = 0.0, bare_road = 0.0, evenness = 0.0;
#ifdef SPLATS
    painted = painted_at(splats, PAGE_PLACE(splat_pages, position), automatic);
#endif
#ifdef ROADS
    Roads roads = roads_at(spot);
    on_road = roads.shares.x + roads.shares.y;
    bare_road = make_way(position, on_road, painted, automatic);
#endif
    float off_road = min((1.0 - on_road) / max(1.0 - bare_road, 1e-4), 1.0); // of what is not bare road
    Cover cover = cover_of(painted, automatic, position, normal, noise.xy);
    Surface surface = blend_materials(spot, cover, noise);
    float pattern = pattern_of(surface.albedo, cover);
#ifdef PHOTOS
    Photo photo = photo_at(spot);
    photo.strength *= off_road;
    vec3 pictured = albedo_showing(photo.color * mix(1.0, pattern, photo.detail));
    surface.albedo = mix(surface.albedo, pictured, photo.strength);
    surface.tilt *= mix(1.0, photo.detail, photo.strength);
    evenness = evenness_of(photo) * (1.0 - bare_road);
#endif
#ifdef TINTS
    surface.albedo = add_tint(surface.albedo, pattern, tint_at(tints, PAGE_PLACE(tint_pages, position)));
#endif
#ifdef DEBUG
    surface.albedo = debug_albedo(surface.albedo, spot, cover);
    if (mode == SHOW_LEVELS || mode == SHOW_TILES) bare_road = 0.0;
#endif
#ifdef ROADS
    // Close up, the brightest blades and stones of the ground stand out over a road's edge.
    bare_road -= 7.0 * bare_road * (1.0 - bare_road) * (pattern - 0.9) * (1.0 - smoothstep(8.0, 40.0, spot.distance_m));
    surface = add_roads(surface, position, roads, clamp(bare_road, 0.0, 1.0), noise);
#endif
#ifdef DEBUG
    surface.tilt = vec3(evenness = 0.0);
#endif

    float sunshine = relief.sunshine * smoothstep(-0.08, 0.08, dot(normal, to_sun));
#ifdef CLOUDS
    sunshine *= sunshine_through_clouds(position);
#endif
    float openness = clamp(1.0 - 1.1 * relief.hollowness, 0.35, 1.15);
    vec3 tilt = surface.tilt - normal * dot(normal, surface.tilt);
    vec4 trees = vec4(0.0);
#ifdef CANOPY
    trees = trees_at(position);
    surface.albedo = mix(forest_floor(surface.albedo, trees, noise.x), surface.albedo, min(2.0 * evenness, 1.0));
#endif
#ifdef GRASS
    // A blade is the ground at its foot, made lighter or darker.
    vec4 blade = texelFetch(drawn, ivec2(gl_FragCoord.xy), 0);
    if (is_blade(blade.a)) surface.albedo *= 2.0 * from_srgb(blade.rgb), tilt *= 0.3;
#endif
    vec2 light = shelter_at(position, normal, normal, 0.0, trees);
    vec3 lit = light_surface(surface.albedo, normalize(normal + tilt), light.x * sunshine * (0.65 + 0.35 * openness), light.y * openness);
#ifdef PHOTOS
    lit = mix(lit, light_surface(surface.albedo, normalize(vec3(0.0, 0.0, 1.0) + 0.5 * tilt), light.x, light.y), evenness);
#endif
#ifdef CANOPY
    lit = add_canopy(lit, position, normal, trees, sunshine);
#endif
    color = to_screen(add_fog(lit, position), gl_FragCoord.xy);
#ifdef DEBUG
    color.rgb = debug_color(color.rgb, normal);
#endif
}

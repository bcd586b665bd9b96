// Lights and fogs each pixel that a thing has marked.
uniform sampler2D variation, drawn, normals;
#include "rays.glsl"
#include "levels.glsl"
#include "relief.glsl"
#include "heights.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "marks.glsl"
#include "canopy.glsl"
#include "shelter.glsl"

out vec4 color;

void main() {
    vec4 marked = texelFetch(drawn, ivec2(gl_FragCoord.xy), 0);
#ifdef MASK
    if (!is_unlit(marked.a)) discard;
    color = vec4(0.0);
#else
    vec4 surface = (255.0 * texelFetch(normals, ivec2(gl_FragCoord.xy), 0) - 128.0) / 127.0;
    vec3 ray = ray_through(gl_FragCoord.xy), to_eye = -normalize(ray), normal = normalize(surface.xyz);
    vec3 position = ray * metres_ahead(gl_FragCoord.xy) + to_eye * surface.w * DEEPEST_OFFSET;
    vec3 albedo = from_srgb(marked.rgb);

    vec2 lifted = sunshine_above(position);
    float sunshine = lifted.x, above = lifted.y;
#ifdef CLOUDS
    sunshine *= sunshine_through_clouds(position);
#endif
    bool is_leaf = marked.a > 0.5 * LEAF_MARK;
    vec4 trees = vec4(0.0);
#ifdef CANOPY
    trees = trees_at(position);
    if (is_leaf) albedo *= wood_tint(position);
#endif
    vec3 ground_normal = relief_at(position).normal;
    vec2 light = shelter_at(position, normal, ground_normal, above, trees);
    // Under the ground the sun ends, and the sky's light dwindles to just enough to find one's way.
    float buried = -above / exp2(max(LEVEL_AT(height_pages, position), 0.0));
    light.x *= sunshine * (1.0 - smoothstep(2.0, 6.0, buried));
    light.y *= mix(1.0, 0.4, smoothstep(0.0, 8.0, buried));
    // The ground near by hides part of the sky.
    light.y *= mix(0.75, 1.0, smoothstep(0.0, 1.2, abs(above)));
    vec3 lit = is_leaf ? light_leaves(albedo, normal, to_eye, light.x, light.y)
                       : light_surface(albedo, normal, light.x, light.y);
#ifdef CANOPY
    // The last cards melt into the canopy that goes on behind them.
    float melted = smoothstep(0.25, 0.85, length(position) / tree_reaches.z) * min(2.0 * dot(trees, tree_sizes[0]), 1.0);
    if (is_leaf && melted > 0.0) lit = mix(lit, light_crowns(position, ground_normal, trees, sunshine), melted);
#endif
    color = to_screen(add_fog(lit, position), gl_FragCoord.xy);
#endif
}

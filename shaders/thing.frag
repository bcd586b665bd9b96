// A model's surface, before it is lit; or its shadow; or a view of its impostor.
#include "marks.glsl"
#ifdef HOLES
#include "rays.glsl"
#include "levels.glsl"
#include "holes.glsl"
uniform sampler2D drawn;
#endif

const int TWO_SIDED = 1, LEAF = 2;

uniform sampler2DArray pictures;
uniform bool is_grass, bakes_normals;
in vec3 position, normal;
in vec2 uv;
in vec4 paint;
flat in vec4 finish;
flat in vec3 share;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 surface;

// Schueler, "Normal Mapping without Precomputed Tangents" (2013).
vec3 bent_normal(vec3 facing) {
    vec3 across = dFdx(position), up = dFdy(position);
    vec2 uv_across = dFdx(uv), uv_up = dFdy(uv);
    if (finish.y == 0.0) return facing;
    vec3 first = cross(up, facing), second = cross(facing, across);
    vec3 along_u = first * uv_across.x + second * uv_up.x, along_v = first * uv_across.y + second * uv_up.y;
    float scale = sign(dot(across, first)) * inversesqrt(max(max(dot(along_u, along_u), dot(along_v, along_v)), 1e-30));
    vec3 bend = 2.0 * textureGrad(pictures, vec3(uv, finish.y - 1.0), uv_across, uv_up).xyz - 1.0;
    return normalize(scale * (bend.x * along_u - bend.y * along_v) + max(bend.z, 0.05) * facing);
}

void main() {
    vec4 texel = texture(pictures, vec3(uv, finish.x - 1.0));
    texel = paint * (finish.x > 0.0 ? texel : vec4(1.0));
    bool is_cut = 255.0 * texel.a < finish.z;
#ifdef CASTING
    if (is_cut) discard;
#else
    int flags = int(finish.w);
    bool is_leaf = (flags & LEAF) != 0;
    vec3 facing = bent_normal(normalize(gl_FrontFacing || is_leaf ? normal : -normal));
    float noise = pixel_noise(gl_FragCoord.xy);
    if (is_cut || noise < share.x || noise >= share.y || !(gl_FrontFacing || (flags & TWO_SIDED) != 0)) discard;
#ifdef BAKING
    color = bakes_normals ? vec4(0.5 + 0.5 * facing, 1.0 - gl_FragCoord.z) : vec4(texel.rgb, 1.0);
#else
#ifdef HOLES
    // It fades into the dark that ends the view into a hole.
    if (texelFetch(drawn, ivec2(gl_FragCoord.xy), 0).a < 0.5 + 0.5 * IN_HOLE_ALPHA && !is_unlit(texelFetch(drawn, ivec2(gl_FragCoord.xy), 0).a))
        texel.rgb *= smoothstep(0.0, 0.6 * SIGHT_IN_THE_DARK, metres_ahead(gl_FragCoord.xy) * length(ray_through(gl_FragCoord.xy)) - length(position));
#endif
    color = vec4(texel.rgb, is_leaf ? LEAF_MARK : SOLID_MARK);
    if (is_grass) color = vec4(mix(vec3(0.735), texel.rgb, share.z), GRASS_MARK);
    surface = pack_surface(facing, 0.0);
#endif
#endif
}

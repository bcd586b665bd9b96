// The triangles leave only their depth, which ground.frag then shades once a pixel. The debug views also get marks.
#include "levels.glsl"

uniform sampler2DArray heights;

in vec3 position;
in vec2 in_ring;
in float blended_level;
out vec4 marks;

// The last bit of a height says so.
bool is_hole() {
    int level = int(level_at(position, height_pages.half_reach, height_pages.finest_level));
    ivec2 cell = ivec2(mod(floor(SAMPLE_AT(height_pages, position, level)) + 0.5, height_pages.side));
    return (floatBitsToUint(texelFetch(heights, ivec3(cell, level), 0).r) & 1u) != 0u;
}

float wire() {
    vec3 lines = vec3(in_ring, in_ring.x - in_ring.y);
    vec3 pixels = abs(fract(lines + 0.5) - 0.5) / max(fwidth(lines), 1e-6);
    return 1.0 - smoothstep(0.0, 1.0, min(pixels.x, min(pixels.y, pixels.z)));
}

void main() {
    marks = vec4(1.0);
#ifdef DEBUG
    if (mode == WIREFRAME) marks.r = wire();
    if (mode == SHOW_LEVELS) marks.rgb = 0.26 + 0.22 * cos(2.0 * blended_level + vec3(0.0, 2.1, 4.2));
#endif
#ifdef HOLES
    if (is_hole()) discard;
#endif
}

// The triangles leave only their depth, which ground.frag then shades once a pixel. The debug views also get marks.
#include "levels.glsl"
#include "holes.glsl"

in vec3 position;
in vec2 in_grid;
in float blended_level;
out vec4 marks;

float wire() {
    vec3 lines = vec3(in_grid, in_grid.x - in_grid.y);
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
    if (hole_at(position) > 0.5) discard;
#endif
}

// A pixel whose ray ends inside the ground.
#include "rays.glsl"
#include "levels.glsl"
#include "holes.glsl"

uniform bool is_in_cave;
out vec4 color;

void main() {
    gl_FragDepth = is_in_cave ? depth_of(SIGHT_IN_THE_DARK / length(ray_through(gl_FragCoord.xy))) : 1.0;
    color = to_screen(DARKNESS, gl_FragCoord.xy);
    color.a = IN_HOLE_ALPHA;
}

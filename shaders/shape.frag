// A body, in the light that the ground under it has.
#include "levels.glsl"
#include "relief.glsl"
#include "air.glsl"

in vec3 position, normal, albedo;
out vec4 color;

void main() {
    vec3 lit = light_surface(albedo, normalize(normal), relief_at(position).sunshine, 1.0);
    color = to_screen(add_fog(lit, position), gl_FragCoord.xy);
}

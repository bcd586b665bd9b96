// A body, in the light that the ground under it has.
#include "levels.glsl"
#include "relief.glsl"
#include "air.glsl"
#include "marks.glsl"
#include "shelter.glsl"

in vec3 position, normal, albedo;
out vec4 color;

void main() {
    float sunshine = relief_at(position).sunshine * shelter_at(position, normalize(normal), vec3(0.0), 0.0, vec4(0.0)).x;
    vec3 lit = light_surface(albedo, normalize(normal), sunshine, 1.0);
    color = to_screen(add_fog(lit, position), gl_FragCoord.xy);
}

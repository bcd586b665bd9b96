// A bridge: its road's surface on concrete.
uniform sampler2D variation;
#include "levels.glsl"
#include "relief.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "cover.glsl"
#include "surface.glsl"
#include "paving.glsl"
#include "heights.glsl"
#include "marks.glsl"
#include "shelter.glsl"

in vec3 position, normal, on_deck;
flat in int material;
out vec4 color;

void main() {
#ifndef CASTING
    mat2 footprint = mat2(dFdx(on_deck.xy), dFdy(on_deck.xy));
    vec4 noise = variation_at(position, length(fwidth(position)));
    Paving paving = Paving(material, on_deck.xy, footprint, on_deck.z, on_deck.z - abs(on_deck.x), vec2(0.0));
    float joint = stripe(mod(on_deck.y, 4.0) - 2.0, 0.04, fwidth(on_deck.y) + 0.01);
    vec3 albedo = vec3(0.24, 0.23, 0.21) * (1.0 + 0.3 * noise.w) * (1.0 - 0.6 * joint);
    if (material > 0) albedo = paving_surface(paving, noise).albedo;
    float sunshine = sunshine_above(position).x * shelter_at(position, normalize(normal), vec3(0.0), 0.0, vec4(0.0)).x;
#ifdef CLOUDS
    sunshine *= sunshine_through_clouds(position);
#endif
    color = to_screen(add_fog(light_surface(albedo, normalize(normal), sunshine, 1.0), position), gl_FragCoord.xy);
#endif
}

// The sky, wherever there is no ground or the ground fades out.
uniform sampler2D variation;
#include "rays.glsl"
#include "air.glsl"
#include "clouds.glsl"
#include "sky.glsl"

out vec4 color;

void main() {
    vec3 ray = ray_through(gl_FragCoord.xy), direction = normalize(ray), sky = sky_color(direction);
#ifndef SKY_BOX
    float from_sun = length(direction - to_sun);
    float disc = 1.0 - smoothstep(0.007, 0.010, from_sun), halo = 0.22 * exp(-30.0 * from_sun);
    sky += sun_light * (3.0 * disc + halo) * smoothstep(0.0, 0.02, direction.z);
#endif
    float ahead = metres_ahead(gl_FragCoord.xy);
    color = vec4(to_screen(sky, gl_FragCoord.xy).rgb, ahead == NOTHING_THERE ? 1.0 : vanishing_at(ray * ahead));
}

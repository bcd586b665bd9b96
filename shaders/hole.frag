// The opening of a hole. With MASK it is only counted. Otherwise it shows the cut edge of the ground, fading into the
// dark below.
#include "rays.glsl"
#include "levels.glsl"
#include "relief.glsl"
#include "holes.glsl"
#include "air.glsl"

const int WALL_STEPS = 12;
const float WALL_HEIGHT = 3.0, LONGEST_LOOK = 24.0;
const vec3 EARTH = vec3(0.1, 0.07, 0.045);

in vec3 position;
out vec4 color;

// Follows the ray down until it is under ground again. The ground is taken to keep its slope.
vec3 wall_color(vec3 direction) {
    Relief relief = relief_at(position);
    float sinking = max(-dot(direction, relief.normal), 0.02), reach = min(WALL_HEIGHT / sinking, LONGEST_LOOK);
    float before = 0.0, was = hole_at(position), met = -1.0;
    for (int i = 1; i <= WALL_STEPS && met < 0.0; i++) {
        float along = reach * float(i * i) / float(WALL_STEPS * WALL_STEPS), is = hole_at(position + along * direction);
        if (is < 0.5) met = mix(before, along, clamp((was - 0.5) / max(was - is, 1e-4), 0.0, 1.0));
        before = along, was = is;
    }
    if (met < 0.0) return DARKNESS;
    float left = 1.0 - met / reach, light = left * left / (1.0 + 4.0 * met * sinking);
    return max(light_surface(EARTH * light, relief.normal, 0.25 * relief.sunshine, 1.0), DARKNESS);
}

void main() {
    // A little wider than clipmap.frag cuts it, so that rounding lets no sky through along the edge.
    if (hole_at(position) < 0.49) discard;
    float ahead = dot(position, eye_forward);
#ifdef MASK
    gl_FragDepth = depth_of(1.001 * ahead);
    color = vec4(0.0);
#else
    gl_FragDepth = depth_of(ahead * (1.0 + SIGHT_IN_THE_DARK / length(position)));
    color = to_screen(add_fog(wall_color(normalize(position)), position), gl_FragCoord.xy);
    color.a = IN_HOLE_ALPHA;
#endif
}

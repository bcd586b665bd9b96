// Slope, sunshine and hollowness in the middle of each cell of one level. Each level looks only a few cells towards the
// sun, and asks the next coarser one what lies beyond, so shadows reach from the horizon at a fixed cost.
uniform sampler2DArray heights, coarser_relief, coarser_shadows;
uniform int side, layer, steps;
uniform float spacing, height_step;
uniform bool has_coarser;
uniform vec2 sunward;     // one cell long
uniform vec2 limb_slopes; // of the rays from the top and the bottom of the sun
uniform vec4 known;       // the samples that the coarsest level has: a corner as in relief.vert, and a size

const int MAX_STEPS = 96;

flat in vec2 wrapped;
layout(location = 0) out vec4 relief;
layout(location = 1) out vec2 shadows; // how far the full and the partial shadow reach above the ground, in cells

float height_at(vec2 place, int of_layer) {
    return textureLod(heights, vec3((place + 0.5) / float(side), of_layer), 0.0).r / spacing;
}

int steps_within_known(vec2 place) {
    vec2 inside = mod(place - known.xy, float(2 * side));
    vec2 room = mix(inside, known.zw - 1.0 - inside, step(0.0, sunward)) / max(abs(sunward), 1e-6);
    return min(int(min(room.x, room.y)), steps);
}

// How far a sample lies off the coarser level's triangles, in metres.
float departure_at(vec2 place) {
    vec2 first = floor(0.5 * place);
    float coarser = 0.5 * (height_at(first, layer + 1) + height_at(place - first, layer + 1));
    return spacing * abs(height_at(place, layer) - coarser);
}

// Below level 0, ground without detail lies on the coarser triangles. Its own slopes would show their facets, and the
// rounding of its heights.
float detail_around(vec2 corner) {
    float most = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 outward = vec2(i & 1, i >> 1);
        most = max(most, max(departure_at(corner + outward), departure_at(corner + 3.0 * outward - 1.0)));
    }
    return smoothstep(0.6, 1.6, most / height_step);
}

void main() {
    vec2 place = gl_FragCoord.xy + wrapped;
    vec4 corners = vec4(height_at(place - 0.5, layer), height_at(place + vec2(0.5, -0.5), layer),
                        height_at(place + vec2(-0.5, 0.5), layer), height_at(place + 0.5, layer));
    vec2 slope = 0.5 * (corners.yz - corners.xx + corners.ww - corners.zy);
    float height = dot(corners, vec4(0.25));
    float around = height_at(place + vec2(2, 1), layer) + height_at(place + vec2(-1, 2), layer) +
                   height_at(place - vec2(2, 1), layer) + height_at(place - vec2(-1, 2), layer);
    float hollowness = clamp((0.25 * around - height) / 2.2, -0.25, 0.25);

    vec2 shadow = vec2(-1e4);
    int step_count = has_coarser ? steps : steps_within_known(place);
    for (int i = 1; i <= MAX_STEPS && i <= step_count; i++) {
        shadow = max(shadow, height_at(place + float(i) * sunward, layer) - height - float(i) * limb_slopes);
    }
    if (has_coarser) {
        vec2 end = 0.5 * (place + float(steps) * sunward);
        vec2 beyond = 2.0 * textureLod(coarser_shadows, vec3(end / float(side), (layer + 1) >> 1), 0.0).rg;
        shadow = max(shadow, beyond + height_at(end, layer + 1) - height - float(steps) * limb_slopes);
        vec4 coarser = textureLod(coarser_relief, vec3(0.5 * place / float(side), (layer + 1) >> 1), 0.0);
#ifdef FINE
        float detail = detail_around(floor(place));
        slope = mix(coarser.xy, slope, detail);
        hollowness *= detail;
#endif
        hollowness += coarser.w;
    }

    // A little past 0 and 1, so that filtering puts the edge between the cells' middles where it belongs.
    float sunshine = clamp(0.6 - 0.5 * (shadow.x + shadow.y) / (shadow.y - shadow.x + 0.06), -0.15, 1.15);
    relief = vec4(clamp(slope, -1000.0, 1000.0), sunshine, hollowness); // half floats end at 65504
    shadows = clamp(shadow, -6e4, 6e4);
}

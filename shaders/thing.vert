// One corner of a run of a model's quads (client/render/model_quads.h).
layout(location = 0) in vec4 place;  // and the angle; when baking, the model's cylinder and middle, and the view
layout(location = 1) in vec4 form;   // the scales, and how far it sways
layout(location = 2) in vec4 source; // the first texel, the tint, and the range of pixel_noise that it gets
#include "rows.glsl"
#include "views.glsl"
#include "marks.glsl"

const vec3 DOWNWIND = vec3(0.87, 0.5, 0.0);

uniform mat4 projection;
uniform float time_s;
uniform bool is_grass;
out vec3 position, normal;
out vec2 uv;
out vec4 paint;
flat out vec4 finish; // the layers of the colours and the normals, the cutoff, and the flags
flat out vec3 share;  // the range of noise, and the tint

vec3 unpack_normal(vec2 folded) {
    vec3 unfolded = vec3(folded, 1.0 - abs(folded.x) - abs(folded.y));
    unfolded.xy -= sign(unfolded.xy) * max(-unfolded.z, 0.0);
    return unfolded;
}

// Gusts run across the land, and each plant swings at its own pace within them. Every wave fits the fine period.
vec3 blown(vec3 own, float wind, float flutter) {
    vec2 at = (eye_in_fine_period.xy + place.xy) * (WHOLE_TURN / FINE_PERIOD);
    float gust = 0.55 + 0.25 * sin(dot(at, vec2(57.0, 31.0)) - 0.7 * time_s) + 0.2 * sin(dot(at, vec2(290.0, 110.0)) - 1.3 * time_s);
    float pace = form.w > 0.15 ? 1.1 : 2.6, swing = sin(pace * time_s + 3.0 * place.w);
    float tremble = sin(6.1 * time_s + dot(own, vec3(2.3, 3.1, 1.7)) + 5.0 * place.w);
    return gust * form.z * (wind * form.w * (DOWNWIND * (0.6 + 0.6 * swing) + DOWNWIND.yxz * vec3(0.3, -0.3, 0.0) * sin(0.83 * time_s + place.w)) +
                            flutter * tremble * min(0.3 * form.w, 0.06) * vec3(0.6, 0.4, 0.7));
}

void main() {
    int address = int(source.x) + 2 * gl_VertexID;
    uvec4 first = row_texel(address), second = row_texel(address + 1);
    vec4 bytes = bytes_of(first.w);
    position = uintBitsToFloat(first.xyz);
    normal = unpack_normal(bytes.xy / 127.0 - 1.0);
    uv = uintBitsToFloat(second.xy);
    paint = bytes_of(second.z) / 255.0;
    finish = bytes_of(second.w);
    share = source.zwy;
#ifdef BAKING
    vec2 view = vec2(mod(place.w, BEARINGS), floor(place.w / BEARINGS));
    float bearing = WHOLE_TURN * view.x / BEARINGS, elevation = 0.249 * WHOLE_TURN * view.y / (ELEVATIONS - 1.0);
    vec3 to_viewer = vec3(cos(elevation) * vec2(cos(bearing), sin(bearing)), sin(elevation));
    vec3 seen = (position - vec3(0.0, 0.0, place.z)) * view_axes(to_viewer) / view_extent(place.xy, to_viewer);
    gl_Position = vec4((2.0 * view + 1.0 + seen.xy) / vec2(BEARINGS, ELEVATIONS) - 1.0, -seen.z, 1.0);
    share.z = 0.0;
#else
    mat2 turn = mat2(cos(place.w), sin(place.w), -sin(place.w), cos(place.w));
    vec3 moved = blown(position, bytes.z / 255.0, bytes.w / 255.0);
    position *= form.xyz;
    normal /= max(form.xyz, 1e-4);
    position = place.xyz + vec3(turn * position.xy, position.z) + moved;
    normal = normalize(vec3(turn * normal.xy, normal.z));
    if (!is_grass) paint.rgb *= tint_gain(source.y);
    gl_Position = projection * vec4(position, 1.0);
#endif
}

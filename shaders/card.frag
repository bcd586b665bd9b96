// An impostor's surface, before it is lit; or its shadow.
#include "views.glsl"
#include "marks.glsl"

uniform sampler2DArray impostors;
in vec4 in_views;
flat in vec4 views, look, depth;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 surface;

// `upper` is 1 for the half with the normals. All of a texel is multiplied by its coverage.
vec4 view_texel(vec2 within, vec2 view, float upper) {
    vec2 place = (view + 0.5 + 0.5 * clamp(within, -0.97, 0.97) + vec2(0.0, ELEVATIONS * upper)) / BEARINGS;
    return textureLod(impostors, vec3(place, views.z), views.w);
}

vec4 seen_texel(float upper) {
#ifdef BLENDED_VIEWS
    vec2 first = min(floor(views.xy), vec2(BEARINGS, ELEVATIONS - 2.0)), past = smoothstep(0.25, 0.75, views.xy - first);
    return mix(mix(view_texel(in_views.xy, first, upper), view_texel(in_views.zw, first + vec2(1.0, 0.0), upper), past.x),
               mix(view_texel(in_views.xy, first + vec2(0.0, 1.0), upper), view_texel(in_views.zw, first + 1.0, upper), past.x),
               past.y);
#else
    return view_texel(fract(views.x) < 0.5 ? in_views.xy : in_views.zw, floor(views.xy + 0.5), upper);
#endif
}

void main() {
    vec4 texel = seen_texel(0.0);
    if (texel.a < depth.w || pixel_noise(gl_FragCoord.xy) >= depth.z) discard;
#ifndef CASTING
    vec4 shape = 2.0 * seen_texel(1.0) / texel.a - 1.0;
    vec3 normal = vec3(mat2(look.xy, -look.y, look.x) * shape.xy, shape.z);
    color = vec4(texel.rgb / texel.a * tint_gain(look.z), look.w);
    surface = pack_surface(normalize(normal + 1e-4), shape.w * depth.x - depth.y);
#endif
}

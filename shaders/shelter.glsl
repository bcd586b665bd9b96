// The light that things and woods take from a surface. Needs levels.glsl, air.glsl and marks.glsl; and with CANOPY,
// canopy.glsl and a sampler named `variation`.
#ifdef SHADOWS
const int CASCADES = 3;

uniform sampler2DShadow sun_depths;
uniform mat3 sun_axes;
uniform vec4 cascades[CASCADES]; // the middle along those axes, and the radius
uniform vec3 cascade_half_depths;
uniform int cascade_count;
uniform float cascade_side;

// The share of the sun that arrives, and how far that is known. Neighbouring cascades share the pixels between them.
vec2 shadow_at(vec3 position, vec3 normal) {
    vec3 along = position * sun_axes;
    float edge = 0.96 - 0.12 * pixel_noise(gl_FragCoord.xy);
    int index = cascade_count - 1;
    for (int i = 1; i < CASCADES && i < cascade_count; i++) {
        vec4 finer = cascades[cascade_count - 1 - i];
        if (distance(along, finer.xyz) < edge * finer.w) index = cascade_count - 1 - i;
    }
    vec4 own = cascades[index];
    float texel = 2.0 * own.w / cascade_side, known = 1.0 - smoothstep(0.75, 0.97, distance(along, own.xyz) / own.w);
    along += (1.5 * normal * sun_axes + vec3(0.0, 0.0, 1.2)) * texel - own.xyz;
    vec3 place = 0.5 + 0.5 * along / vec3(own.ww, -cascade_half_depths[index]);
    place.x = (place.x + float(index)) / float(cascade_count);
    vec2 reach = vec2(1.0 / float(cascade_count), 1.0) / cascade_side;
    float lit = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 way = mat2(1.2, 0.5, -0.5, 1.2) * (vec2(i & 1, i >> 1) - 0.5);
        lit += 0.25 * textureLod(sun_depths, vec3(place.xy + way * reach, place.z), 0.0);
    }
    return vec2(lit, index == cascade_count - 1 ? known : 1.0);
}
#endif

// The shares of the sun and of the sky that reach a place `above` metres over the ground. Beyond the cascades, a wood
// casts the shadow that it does on average.
vec2 shelter_at(vec3 position, vec3 normal, vec3 ground_normal, float above, vec4 trees) {
    vec2 light = vec2(1.0);
#ifdef CANOPY
    float top = dot(trees, tree_sizes[2]) / (dot(trees, vec4(1.0)) + 1e-9), under = clamp(1.0 - above / (1.1 * top + 1e-3), 0.0, 1.0);
    light.x = exp(-crowns_towards(trees, to_sun, ground_normal) * under * under * under);
    // From afar, the inside of a wood is dark. An eye within it has adapted, and sees the light that the leaves scatter.
    float enclosed = 1.0 - exp(-1.5 * dot(trees, tree_sizes[0]) * under), adapted = 1.0 - smoothstep(25.0, 220.0, length(position));
    light.y = mix(1.0, mix(0.55, 1.8, adapted), enclosed);
#endif
#ifdef SHADOWS
    vec2 shadow = shadow_at(position, normal);
    light.x = mix(light.x, shadow.x, shadow.y);
#endif
#ifdef CANOPY
    light.x = mix(light.x, 1.0, 0.16 * enclosed * adapted);
#endif
    return light;
}

// Light wraps around a crown, and shines through its leaves.
vec3 light_leaves(vec3 albedo, vec3 normal, vec3 to_eye, float sunshine, float openness) {
    float behind = max(-dot(to_eye, to_sun), 0.0);
    vec3 sun = vec3(max(0.3 + 0.62 * dot(normal, to_sun), 0.06)) + vec3(0.5, 0.55, 0.15) * behind * behind * behind;
    vec3 scattered = vec3(0.07, 0.08, 0.03) * max(to_sun.z, 0.0) * sun_light;
    // Leaves mirror a little of the sky, so a crown in the shade is greyer on top, and keeps its shape.
    vec3 sheen = vec3(0.18 * albedo.g * smoothstep(-0.2, 1.0, normal.z));
    return tone_map(albedo * sunshine * sun * sun_light + openness * (albedo + sheen) * (sky_light * (0.75 + 0.4 * normal.z) + scattered));
}

#ifdef CANOPY
// Woods are lighter and darker in patches. This multiplies an albedo.
vec3 wood_tint(vec3 position) {
    vec2 place = eye_in_wide_period.xy + position.xy;
    vec2 patches = 0.6 * (textureLod(variation, mat2(2.0, 1.0, -1.0, 2.0) * place / 8192.0, 1.0).xz - 0.5) +
                   0.7 * (textureLod(variation, place / 32768.0, 0.0).zx - 0.5);
    return 1.0 + patches.x * vec3(0.7) + patches.y * vec3(0.8, 0.3, 0.0);
}

// What is green in the open is litter under a closed wood.
vec3 forest_floor(vec3 albedo, vec4 trees, float noise) {
    float closed = smoothstep(0.25, 1.0, dot(trees, tree_sizes[0]) + 0.3 * noise * min(40.0 * dot(trees, vec4(1.0)), 1.0));
    float green = smoothstep(1.0, 1.25, albedo.g / (max(albedo.r, albedo.b) + 1e-4));
    return mix(albedo, albedo.g * vec3(1.05, 0.68, 0.3), 0.75 * closed * green);
}

// From -1 to 1, in cells of 2^octave metres.
float crown_noise(vec2 place, float octave) {
    uvec2 cell = uvec2(mod(place, WIDE_PERIOD) / exp2(octave));
    uint bits = (cell.x * 0x21f0aaadu ^ cell.y * 0x735a2d97u) + uint(octave);
    bits = (bits ^ bits >> 15) * 0x9e3779b9u;
    return float((bits ^ bits >> 13) * 0x21f0aaadu >> 24) / 127.5 - 1.0;
}

// What a closed wood looks like from afar. Its grain stays a little larger than a pixel.
vec3 light_crowns(vec3 position, vec3 ground_normal, vec4 trees, float sunshine) {
    float away = length(position);
    vec3 to_eye = -position / away;
    float pixel = 2.0 * away * half_picture.y / picture_pixels.y;
    float octave = max(log2(pixel * inversesqrt(max(dot(to_eye, ground_normal), 0.05))), 2.5);
    vec2 place = eye_in_wide_period.xy + position.xy;
    float grain = mix(crown_noise(place, floor(octave)), crown_noise(place, floor(octave) + 1.0), fract(octave));
    vec4 weights = trees * tree_sizes[1];
    vec3 albedo = tree_colors * weights / (dot(weights, vec4(1.0)) + 1e-9) * wood_tint(position);
    // One sees the crowns' tops, and with the sun at one's back only what is lit.
    float crowding = crowns_towards(trees, to_sun, ground_normal) / (crowns_towards(trees, to_eye, ground_normal) + 1.0);
    sunshine *= mix(0.9 / (1.0 + 0.3 * crowding), 0.78, smoothstep(0.6, 1.0, dot(to_eye, to_sun)));
    sunshine *= 1.0 + grain * 3.6 / (octave + 2.0);
    return light_leaves(albedo, 0.7 * normalize(to_eye + vec3(0.0, 0.0, 1.0)), to_eye, sunshine, 0.8);
}

// Lays over the ground the trees that neither instances nor cards stand for.
vec3 add_canopy(vec3 lit, vec3 position, vec3 ground_normal, vec4 trees, float sunshine) {
    float away = length(position), count = dot(trees, vec4(1.0));
    float spacing = max(1.5 * away / tree_reaches.y, 8.0), width = widest_card(spacing);
    float carded = width * width / (spacing * spacing) * (1.0 - smoothstep(0.6, 1.0, away / tree_reaches.z));
    float left = smoothstep(0.8, 1.0, away / tree_reaches.x) * max(1.0 - carded / (count + 1e-9), 0.0);
    if (left * count <= 0.0) return lit;
    float gaps = exp(-left * crowns_towards(trees, -position / away, ground_normal));
    return mix(light_crowns(position, ground_normal, trees, sunshine), lit, gaps);
}
#endif

// What a material looks like on a road, where its texture runs along. Needs surface.glsl.
const float ASPHALT = 1.0, TRACK = 2.0; // the paving_style of materials.h

struct Paving {
    int material;
    vec2 place;     // metres to the left of the middle, and along
    mat2 footprint; // how that changes from one pixel to the next: to the right, and up
    float half_width;
    float inside; // metres from the edge, which turns the corners of a junction
    vec2 ahead;   // the way that it runs
};

// How much of a pixel `blur` wide a stripe covers.
float stripe(float from_middle, float half_width, float blur) {
    vec2 ends = clamp((vec2(half_width, -half_width) - abs(from_middle)) / blur + 0.5, 0.0, 1.0);
    return ends.x - ends.y;
}

// A whole number of repeats lies in the period at which distances along a road start again.
vec4 paving_texel(Paving paving, float layer, vec2 repeats, out vec2 slope) {
    repeats.y = max(floor(repeats.y * FINE_PERIOD + 0.5), 1.0) / FINE_PERIOD;
    return sample_layer(vec3(vec2(0.5, 0.0) + vec2(-1.0, 1.0) * repeats * paving.place, layer),
                        repeats * paving.footprint[0], repeats * paving.footprint[1], slope);
}

// Lines along both edges and dashes down the middle, on a road that has room for two lanes.
float markings(Paving paving, vec2 blur) {
    float dashes = mix(stripe(mod(paving.place.y, 8.0) - 4.0, 1.5, blur.y), 0.375, smoothstep(2.0, 6.0, blur.y));
    float lines = stripe(paving.inside - 0.28, 0.055, blur.x) + dashes * stripe(paving.place.x, 0.06, blur.x);
    return min(lines, 1.0) * smoothstep(2.2, 2.4, paving.half_width);
}

// From 0 to 1, where wheels run: in two lanes if there is room, else in one.
float wheel_marks(Paving paving, float blur) {
    float lane = paving.half_width > 2.3 ? 0.47 * paving.half_width : 0.0;
    float from_mark = abs(abs(paving.place.x) - lane) - min(0.75, 0.5 * paving.half_width);
    float marks = 1.0 - smoothstep(0.08, 0.5, abs(from_mark));
    return mix(marks * smoothstep(0.0, 0.3, paving.half_width - abs(paving.place.x)), 0.35, smoothstep(0.2, 1.0, blur));
}

Surface paving_surface(Paving paving, vec4 noise) {
    vec4 textures = material_part(paving.material, TEXTURES);
    vec3 gain = material_part(paving.material, GAIN).rgb, shade = vec3(1.0);
    float style = material_part(paving.material, PAVING).x;
    vec2 slope = vec2(0.0), unused;
    vec4 texel = vec4(0.5);
    if (textures.x >= 0.0) {
        texel = paving_texel(paving, textures.x, vec2(textures.z), slope);
        shade = texel.rgb * gain;
    }
    // A generated material's distant texture, drawn out along the road, hides the repeats of the close one.
    float wear = 0.0;
    if (textures.y >= 0.0 && textures.y != textures.x) {
        vec3 streaks = paving_texel(paving, textures.y, textures.z / vec2(5.0, 37.0), unused).rgb * gain;
        shade *= streaks;
        wear = streaks.g - 1.0;
    }
#ifdef DETAIL_MAPS
    vec4 map = material_part(paving.material, DETAIL);
    if (map.x >= 0.0) shade *= max(1.0 + map.z * (2.0 * paving_texel(paving, map.x, map.yy, unused).rgb - 1.0), 0.0);
#endif
    vec3 albedo = from_srgb(min(shade * material_part(paving.material, COLOR).rgb, 1.0));

    vec2 blur = abs(paving.footprint[0]) + abs(paving.footprint[1]) + 0.008;
    float marks = wheel_marks(paving, blur.x), high = texel.a - 0.5;
    if (style == ASPHALT) {
        float dust = stripe(paving.inside + 0.2 * high, 0.13, 0.2 + blur.x);
        albedo *= (1.06 - 0.17 * marks) * (1.0 + 0.12 * noise.w) * (1.0 + vec3(0.75, 0.6, 0.35) * dust);
        albedo *= 1.0 + 1.3 * smoothstep(0.5, 4.0, blur.x); // or from far away it would be as dark as grass
        albedo = mix(albedo, vec3(0.56, 0.56, 0.53), markings(paving, blur) * clamp(0.9 + 0.5 * high + 2.0 * wear, 0.0, 1.0));
    } else if (style == TRACK) {
        // The ruts are packed and pale. Beside and between them lie loose stones, and a little grows.
        float loose = clamp(1.0 - marks * (1.2 + 4.0 * wear) + 0.8 * high, 0.0, 1.0);
        albedo *= mix(vec3(1.3, 1.27, 1.2), vec3(0.78, 0.84, 0.76), loose) * (1.0 + 0.2 * noise.w);
        slope *= 0.5 + 0.7 * loose;
    }
    vec2 right = vec2(paving.ahead.y, -paving.ahead.x);
    return Surface(albedo, 0.0, -vec3(slope.x * right + slope.y * paving.ahead, 0.0));
}

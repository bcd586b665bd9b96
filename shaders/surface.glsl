// What the materials of a place look like. Needs cover.glsl.
uniform sampler2DArray material_colors, material_slopes;
uniform float material_side;
uniform int most_materials;

const float SCALE_STEP = 8.0;
const float FINE_REPEATS = 1.0 / 32.0; // a metre; textures that repeat more often lie within the fine period

struct Spot {
    vec3 position;
    mat2x3 footprint;
    vec3 normal;
    float distance_m;
};

struct Surface {
    vec3 albedo;
    float height;
    vec3 tilt; // to add to the normal
};

// The shares of the projections along X, Y and Z.
vec3 facing_of(vec3 normal) {
    vec3 shares = normal * normal;
    shares = max(shares * shares / dot(shares, shares) - 0.2, 0.0);
    return shares / (shares.x + shares.y + shares.z);
}

vec3 waves(vec3 turns) {
    return smoothstep(0.0, 0.5, abs(fract(turns) - 0.5));
}

// `dx` and `dy` are how `at` changes from one pixel to the next.
vec4 sample_layer(vec3 at, vec2 dx, vec2 dy, out vec2 slope) {
#ifdef ANISOTROPIC
    slope = 4.0 * textureGrad(material_slopes, at, dx, dy).rg - 2.0;
    return textureGrad(material_colors, at, dx, dy);
#else
    // Between the footprint's length and its width: a little shimmer is better than a blur.
    float longer = max(dot(dx, dx), dot(dy, dy)), area = abs(dx.x * dy.y - dx.y * dy.x);
    float lod = 0.5 * log2(max(0.7 * area, longer / 12.0) * material_side * material_side);
    slope = 4.0 * textureLod(material_slopes, at, lod).rg - 2.0;
    return textureLod(material_colors, at, lod);
#endif
}

// One texture, from above and from the sides that the ground faces. Its colour is still in sRGB. `bending` warps it by
// waves that are out of step with its repeats, which hides their grid.
Surface project(Spot spot, vec3 facing, float layer, float repeats, float bending) {
    Surface sum = Surface(vec3(0.0), 0.0, vec3(0.0));
    // Whole numbers of each in the period, so that nothing jumps where the eye passes into the next.
    bool is_fine = repeats >= FINE_REPEATS;
    float period = is_fine ? FINE_PERIOD : WIDE_PERIOD;
    vec3 counts = max(floor(repeats * period * vec3(1.0, 0.19, 0.31) + 0.5), 1.0);
    vec3 place = (spot.position + (is_fine ? eye_in_fine_period : eye_in_wide_period)) / period;
    place = counts.x * place + bending * (waves(counts.y * place.yzx) + waves(counts.z * (place.zxy + place.yzx)));
    vec3 left = facing;
    for (int side = 0; side < 3 && left != vec3(0.0); side++) {
        vec3 axis = left.z > 0.0 ? vec3(0, 0, 1) : left.y > 0.0 ? vec3(0, 1, 0) : vec3(1, 0, 0);
        vec3 u = vec3(1.0 - axis.x, axis.x, 0.0), v = vec3(0.0, axis.z, 1.0 - axis.z);
        vec3 at = vec3(dot(place, u), dot(place, v), layer);
        vec2 along_u = repeats * (u * spot.footprint), along_v = repeats * (v * spot.footprint);
        vec2 dx = vec2(along_u.x, along_v.x), dy = vec2(along_u.y, along_v.y), slope;
        vec4 texel = sample_layer(at, dx, dy, slope);
        float share = dot(left, axis);
        sum = Surface(sum.albedo + share * texel.rgb, sum.height + share * (texel.a - 0.5),
                      sum.tilt - share * (slope.x * u + slope.y * v));
        left *= 1.0 - axis;
    }
    return sum;
}

// Two scales of the texture show at any distance. As the finer one would begin to show its repeats it fades, and one
// SCALE_STEP times the coarser fades in. Each multiplies the material's mean colour.
Surface material_surface(Spot spot, int material, vec4 noise) {
    vec4 textures = material_part(material, TEXTURES); // close layer, distant layer, repeats a metre, boldness
    vec4 gain = material_part(material, GAIN);         // 1 over the texture's mean; and useSideProjection
    vec3 facing = facing_of(spot.normal * vec3(1.0, 1.0, gain.a > 0.0 ? 0.25 : 1.0));
    float scale = clamp(log2(spot.distance_m * textures.z / 4.0) / log2(SCALE_STEP), 0.0, 3.7);
    float finer = floor(scale), repeats = textures.z * exp2(-log2(SCALE_STEP) * finer);
    vec2 strengths = vec2(1.0 - smoothstep(0.45, 0.92, fract(scale)), smoothstep(0.0, 0.45, fract(scale)));
    vec3 shade = vec3(1.0);
    Surface sum = Surface(vec3(0.0), 0.0, vec3(0.0));
    for (int i = 0; i < 2 && (i == 0 || strengths.y > 0.0); i++, repeats /= SCALE_STEP) {
        bool is_close = finer == 0.0 && i == 0;
        float layer = is_close ? textures.x : textures.y;
        float strength = layer < 0.0 ? 0.0 : (i == 0 ? strengths.x : strengths.y) * (is_close ? 1.0 : textures.w);
        // Far away the ground's own shapes take over, except on crags, which have more than the heights can hold.
        strength *= mix(min(1.5 - 0.36 * (finer + float(i)), 1.0), 1.0, smoothstep(0.05, 0.25, 1.0 - spot.normal.z));
        // Up close, a picture of the user's keeps its straight lines.
        Surface coat = project(spot, facing, layer, repeats, is_close && textures.x == textures.y ? 0.0 : 0.22);
        shade *= mix(vec3(1.0), coat.albedo * gain.rgb, strength);
        sum.height += strength * coat.height;
        sum.tilt += strength * coat.tilt;
    }
#ifdef DETAIL_MAPS
    for (int part = DETAIL; part <= MACRO; part++) {
        vec4 map = material_part(material, part); // layer, repeats a metre, strength, distance
        float nearness = map.x < 0.0 ? 0.0 : 1.0 - smoothstep(0.4, 1.0, spot.distance_m / map.w);
        if (nearness <= 0.0) continue;
        Surface coat = project(spot, facing, map.x, map.y, 0.0);
        shade *= max(1.0 + nearness * map.z * (2.0 * coat.albedo - 1.0), 0.0);
        sum.height += nearness * coat.height;
        sum.tilt += nearness * coat.tilt;
    }
#endif
    sum.albedo = from_srgb(min(shade * material_part(material, COLOR).rgb, 1.0));

    // Patches of drier and lusher growth. What is not green only changes in brightness, and snow hardly at all.
    float greenness = clamp(2.5 * (1.0 - max(sum.albedo.r, sum.albedo.b) / max(sum.albedo.g, 1e-4)) + 0.3, 0.0, 1.0);
    vec3 change = greenness * noise.z * vec3(0.55, 0.24, 0.22) + (0.35 - 0.35 * sum.albedo.g) * noise.w;
    sum.albedo *= max(1.0 + textures.w * change, 0.2);
    return sum;
}

// Where materials meet, the higher texel wins, so that sand fills the cracks between stones. Level textures simply mix.
Surface blend_materials(Spot spot, Cover cover, vec4 noise) {
    // The strongest share that is left out is taken from all, so that nothing jumps where two change places.
    Cover rest = cover;
    int material;
    float cut = 0.0;
    for (int i = 0; i <= COVER_SLOTS && i <= most_materials; i++) cut = take_strongest(rest, material);
    cut = 0.999 * cut + 0.004;

    Surface sum = Surface(vec3(0.0), 0.0, vec3(0.0));
    float total = 0.0, share = take_strongest(cover, material) - cut;
    for (int i = 0; i < COVER_SLOTS && (i == 0 || share > 0.0); i++) {
        Surface each = material_surface(spot, max(material, 0), noise);
        float weight = max(share, 1e-6) * exp(min(2.0 + 80.0 * share, 15.0) * each.height);
        sum.albedo += weight * each.albedo;
        sum.tilt += weight * each.tilt;
        total += weight;
        share = take_strongest(cover, material) - cut;
    }
    return Surface(sum.albedo / total, 0.0, sum.tilt / total);
}

// Which materials cover a place. client/stream/surface.c does the same for queries. Needs levels.glsl.

// A row for each material, whose texels are the lines of material_entry in materials.c.
uniform sampler2D material_table;
const int COLOR = 0, TEXTURES = 1, GAIN = 2, DETAIL = 3, MACRO = 4, PAVING = 5, RULE_RANGES = 6, RULE = 7;
const int STEEP_SIDE = 256; // added to an AutoMaterial's id
const int MAX_RULES = 256, COVER_SLOTS = 4;

uniform int rule_count;

vec4 material_part(int material, int part) {
    return texelFetch(material_table, ivec2(part, material), 0);
}

// From about -1 to 1, with features from metres to a kilometre. The first two channels fray borders.
vec4 variation_at(vec3 position, float footprint_m) {
    vec2 wide = eye_in_wide_period.xy + position.xy, fine = eye_in_fine_period.xy + position.xy;
    mat2 turn = mat2(2.0, 1.0, -1.0, 2.0); // whole numbers, so that the pattern still fits the period
    float lod = log2(footprint_m);
    return 2.2 * (textureLod(variation, wide / 4096.0, lod - 4.0) - 0.5) +
           vec4(1.8, 0.9, 1.8, 1.8) * (textureLod(variation, turn * fine / 512.0, lod).xywz - 0.5);
}

struct Cover {
    ivec4 materials;
    vec4 shares;
};

// A fifth material takes the place of the weakest, if it is stronger.
void add_share(inout Cover cover, int material, float share) {
    vec4 same = vec4(equal(cover.materials, ivec4(material))), s = cover.shares;
    float least = min(min(s.x, s.y), min(s.z, s.w));
    int weakest = s.x == least ? 0 : s.y == least ? 1 : s.z == least ? 2 : 3;
    bool is_new = same == vec4(0.0) && share > least;
    ivec4 taken = ivec4(equal(ivec4(is_new ? weakest : -1), ivec4(0, 1, 2, 3)));
    cover.materials += taken * (material - cover.materials);
    cover.shares = mix(s + same * share, vec4(share), vec4(taken));
}

// Removes the strongest material, and returns its share.
float take_strongest(inout Cover cover, out int material) {
    vec4 s = cover.shares;
    float most = max(max(s.x, s.y), max(s.z, s.w));
    ivec4 taken = ivec4(equal(ivec4(s.x == most ? 0 : s.y == most ? 1 : s.z == most ? 2 : 3), ivec4(0, 1, 2, 3)));
    ivec4 kept = taken * cover.materials;
    material = kept.x + kept.y + kept.z + kept.w;
    cover.shares *= vec4(1 - taken);
    return most;
}

const Cover NO_COVER = Cover(ivec4(-1), vec4(0.0));
const float SLOPE_SOFTNESS = 3.0, SLOPE_FRAYING = 9.0; // degrees
const float ALTITUDE_FRAYING = 5.0;

// `fray` shifts each end by that many times its softness.
float share_within(float value, vec2 range, vec2 softness, float fray) {
    vec2 past = smoothstep(-1.0, 1.0, (value - range) / softness + fray);
    return past.x * (1.0 - past.y);
}

// Rules are listed from the top down, and the last takes all that is left.
void add_automatic(inout Cover cover, float uncovered, float degrees, float altitude, float altitude_noise) {
    for (int i = 0; i < MAX_RULES && i < rule_count && uncovered > 0.002; i++) {
        vec4 ranges = material_part(i, RULE_RANGES), rule = material_part(i, RULE);
        float share = uncovered * share_within(degrees, ranges.xy, vec2(SLOPE_SOFTNESS), 0.0) *
                      share_within(altitude, ranges.zw, rule.xy, ALTITUDE_FRAYING * altitude_noise);
        add_share(cover, int(rule.z), share);
        uncovered -= share;
    }
}

// Where a page texture has a place, on its level and the next.
struct PagePlace {
    mat2 samples;
    ivec2 layers;
    float coarser_share, side;
};

PagePlace page_place(float level, vec2 fine, vec2 coarse, int first_level, float side) {
    ivec2 levels = min(int(floor(level)) + ivec2(0, 1), coarsest_level);
    return PagePlace(mat2(fine, coarse), levels - first_level, fract(level), side);
}

#define LEVEL_UP(pages, position, up) min(int(floor(LEVEL_AT(pages, position))) + up, coarsest_level)
#define PAGE_PLACE(pages, position) page_place(LEVEL_AT(pages, position), SAMPLE_AT(pages, position, LEVEL_UP(pages, position, 0)), SAMPLE_AT(pages, position, LEVEL_UP(pages, position, 1)), (pages).first_level, (pages).side)

// The four samples around a place, on one level or two. What they leave unpainted is `automatic`.
Cover painted_at(usampler2DArray texels, PagePlace at, out float automatic) {
    Cover cover = NO_COVER;
    automatic = 1.0;
    for (int up = 0; up < 2 && float(up) < at.coarser_share + 1.0; up++) {
        vec2 place = up == 0 ? at.samples[0] : at.samples[1], within = fract(place);
        for (int corner = 0; corner < 4; corner++) {
            vec2 offset = vec2(corner & 1, corner >> 1), nearness = 1.0 - abs(within - offset);
            float weight = nearness.x * nearness.y * (1.0 - abs(at.coarser_share - float(up))) / 255.0;
            ivec3 texel = ivec3(mod(floor(place) + offset + 0.5, at.side), up == 0 ? at.layers.x : at.layers.y);
            uvec2 left = texelFetch(texels, texel, 0).rg; // a byte for each id, and for each weight
            for (int slot = 0; slot < 4 && left.y != 0u; slot++, left >>= 8) {
                float share = weight * float(left.y & 255u);
                automatic -= share;
                add_share(cover, int(left.x & 255u), share);
            }
        }
    }
    return cover;
}

Cover cover_of(Cover painted, float automatic, vec3 position, vec3 normal, vec2 noise) {
    float frayed = degrees(acos(min(normal.z, 1.0)));
    frayed += noise.x * min(SLOPE_FRAYING, 0.5 * frayed); // level ground stays level
    Cover cover = NO_COVER;
#ifdef SPLATS
    int material;
    float share = take_strongest(painted, material);
    for (int i = 0; i < COVER_SLOTS && share > 0.0; i++, share = take_strongest(painted, material)) {
        float steepness = material_part(material, COLOR).a; // negative for a material that has been deleted
        if (steepness < 0.0) automatic += share, share = 0.0;
        float steep = share * smoothstep(-SLOPE_SOFTNESS, SLOPE_SOFTNESS, frayed - steepness);
        add_share(cover, material, share - steep);
        add_share(cover, material + STEEP_SIDE, steep);
    }
#endif
    add_automatic(cover, automatic, frayed, eye_height + position.z, noise.y);
    return cover;
}

// Which level's pages describe a place. That goes by distance, not by triangles, so it does not change when they do.
const int FINEST_LEVEL = -3;

uniform int coarsest_level;
uniform vec3 eye_from_centre; // not zero only while the levels are frozen

struct PageTexture {
    float side, finest_level;
    float half_reach; // in samples
    int first_level;  // of its first layer
    vec2 eye_texel[LEVELS - FINEST_LEVEL];
};

uniform PageTexture height_pages;

// Its floor is a level, which may be below 0, and its fraction is the share of the next.
float level_at(vec3 position, float half_reach, float finest_level) {
    vec3 away = abs(position + eye_from_centre);
    float level = log2(max(max(away.x, away.y), max(away.z, 1.0)) / half_reach);
    level = clamp(level, finest_level, float(coarsest_level));
    return floor(level) + smoothstep(0.6, 1.0, fract(level));
}

float level_spacing(int level) {
    return float(1 << (level - FINEST_LEVEL)) / float(1 << -FINEST_LEVEL);
}

#define LEVEL_AT(pages, position) level_at(position, (pages).half_reach, (pages).finest_level)
#define LAYER_OF(pages, level) ((level) - (pages).first_level)

// Sample (i, j) is at (i, j), give or take whole sides of the texture.
#define SAMPLE_AT(pages, at, level) ((pages).eye_texel[(level) - FINEST_LEVEL] + (at).xy / level_spacing(level))

// Where a filtered texture has a place.
#define FILTERED_AT(pages, at, level) vec3((SAMPLE_AT(pages, at, level) + 0.5) / (pages).side, LAYER_OF(pages, level))

// Which level's pages describe a place. That goes by distance, not by ring, so it does not move when the rings do.
uniform int coarsest_level;
uniform vec3 eye_from_centre; // not zero only while the levels are frozen

struct PageTexture {
    float side, finest_level;
    float half_reach; // in samples
    vec2 eye_texel[LEVELS];
};

uniform PageTexture height_pages;

// The whole part is a level, and the fraction is the share of the next.
float level_at(vec3 position, float half_reach, float finest_level) {
    vec3 away = abs(position + eye_from_centre);
    float level = log2(max(max(away.x, away.y), max(away.z, 1.0)) / half_reach);
    level = clamp(level, finest_level, float(coarsest_level));
    return floor(level) + smoothstep(0.6, 1.0, fract(level));
}

// Sample (i, j) is at (i, j), give or take whole sides of the texture.
#define SAMPLE_AT(pages, position, level) ((pages).eye_texel[level] + (position).xy / float(1 << (level)))

// How densely trees stand (client/render/canopy.h). Needs levels.glsl.
const float MOST_TREES = 0.4096; // on a square metre

uniform sampler2DArray canopy;
uniform PageTexture canopy_pages;
uniform mat4 tree_sizes;    // of the four sorts: what one covers from above and from the side, its height, its scale
uniform mat4x3 tree_colors;
uniform mat4 tree_cards;    // for each sort, its variants' layers
uniform vec3 tree_reaches;  // where the instances end; each level's cards, in its samples; and the last of those

// Of each sort, on a square metre.
vec4 trees_on_level(vec3 position, int level) {
    vec4 texel = textureLod(canopy, FILTERED_AT(canopy_pages, position, level), 0.0);
    return MOST_TREES * texel * texel;
}

vec4 trees_at(vec3 position) {
    float level = LEVEL_AT(canopy_pages, position);
    int fine = int(floor(level));
    return mix(trees_on_level(position, fine), trees_on_level(position, min(fine + 1, coarsest_level)), fract(level));
}

// How many crowns a line meets on its way from the ground out of the wood.
float crowns_towards(vec4 trees, vec3 way, vec3 ground_normal) {
    vec4 covered = tree_sizes[0] * abs(way.z) + tree_sizes[1] * length(way.xy) * (1.0 - 0.5 * abs(way.z));
    return dot(trees, covered) * ground_normal.z / max(dot(way, ground_normal), 0.04);
}

// By how much a card may be widened, on a level with this spacing.
float widest_card(float spacing) {
    return 0.9 + 0.06 * spacing;
}

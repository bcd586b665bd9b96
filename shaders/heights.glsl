// The ground under something that stands on it. Needs levels.glsl and relief.glsl.
uniform sampler2DArray heights, even_shadows, odd_shadows;

// From the eye's height.
float ground_on_level(vec3 position, int level) {
    return textureLod(heights, FILTERED_AT(height_pages, position, level), 0.0).r - eye_height;
}

// As relief.frag has it for the ground. A tree's top may stand in the sun while its foot is in a mountain's shadow.
float sunshine_on_level(vec3 position, int level, float above) {
    vec3 place = relief_place(position, level);
    vec2 reach = (LAYER_OF(height_pages, level) & 1) == 0 ? textureLod(even_shadows, place, 0.0).rg : textureLod(odd_shadows, place, 0.0).rg;
    reach -= max(above, 0.0) / level_spacing(level);
    return clamp(0.6 - 0.5 * (reach.x + reach.y) / (reach.y - reach.x + 0.06), 0.0, 1.0);
}

// The share of the sun that the ground lets through to a place, and that place's height over the ground.
vec2 sunshine_above(vec3 position) {
    float level = max(LEVEL_AT(height_pages, position), 0.0);
    int fine = int(level), coarse = min(fine + 1, coarsest_level);
    float above = position.z - ground_on_level(position, fine);
    return vec2(mix(sunshine_on_level(position, fine, above), sunshine_on_level(position, coarse, above), fract(level)), above);
}

// Reads what relief.frag has made of the heights. Needs levels.glsl.
uniform sampler2DArray even_relief, odd_relief;

struct Relief {
    vec3 normal;
    float sunshine;
    float hollowness; // negative on ridges
};

vec3 relief_place(vec3 position, int level) {
    return vec3(SAMPLE_AT(height_pages, position, level) / height_pages.side, LAYER_OF(height_pages, level) >> 1);
}

Relief relief_at(vec3 position) {
    float level = LEVEL_AT(height_pages, position);
    int fine = int(floor(level)), coarse = min(fine + 1, coarsest_level);
    bool fine_is_even = (LAYER_OF(height_pages, fine) & 1) == 0;
    vec4 even = textureLod(even_relief, relief_place(position, fine_is_even ? fine : coarse), 0.0);
    vec4 odd = textureLod(odd_relief, relief_place(position, fine_is_even ? coarse : fine), 0.0);
    vec4 both = fine_is_even ? even : odd; // past the coarsest level, the other texture may hold anything
    if (fract(level) > 0.0) both = mix(both, fine_is_even ? odd : even, fract(level));
    return Relief(normalize(vec3(-both.xy, 1.0)), clamp(both.z, 0.0, 1.0), both.w);
}

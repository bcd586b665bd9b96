// Where the holes are, and how far one sees into them. Needs levels.glsl.
const float SIGHT_IN_THE_DARK = 40.0;
const vec3 DARKNESS = vec3(0.0015);

// Marks a pixel that looks into a hole. Its depth lies SIGHT_IN_THE_DARK past the opening.
const float IN_HOLE_ALPHA = 254.0 / 255.0;

// The share of the light that reaches something `metres_nearer` than the depth of a pixel with this alpha.
float light_before_pixel(float alpha, float metres_nearer) {
    float inside = alpha < 0.5 + 0.5 * IN_HOLE_ALPHA ? max(SIGHT_IN_THE_DARK - metres_nearer, 0.0) : 0.0;
    return max(1.0 - inside / SIGHT_IN_THE_DARK, 0.0) * exp(-inside / 5.0);
}

uniform sampler2DArray holes;
uniform PageTexture hole_pages;

// A texel is a cell, not a sample.
float hole_on_level(vec3 position, int level) {
    vec2 place = SAMPLE_AT(hole_pages, position, level) / hole_pages.side;
    return textureLod(holes, vec3(place, LAYER_OF(hole_pages, level)), 0.0).r;
}

// Above a half in a hole.
float hole_at(vec3 position) {
    float level = LEVEL_AT(hole_pages, position);
    int fine = int(floor(level));
    return mix(hole_on_level(position, fine), hole_on_level(position, min(fine + 1, coarsest_level)), fract(level));
}

// Where the holes are, and how far one sees into them. Needs levels.glsl.
const float SIGHT_IN_THE_DARK = 40.0;
const vec3 DARKNESS = vec3(0.0015);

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

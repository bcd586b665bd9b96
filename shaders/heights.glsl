// The ground under something that stands on it. Needs levels.glsl.
uniform sampler2DArray heights;

// From the eye's height.
float ground_on_level(vec3 position, int level) {
    return textureLod(heights, FILTERED_AT(height_pages, position, level), 0.0).r - eye_height;
}

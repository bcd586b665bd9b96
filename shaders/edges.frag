// Smooths the stairs along outlines, and leaves textures sharp. An outline is a break in depth; it is blurred along its
// own direction, the further the nearer that is to level or upright.
uniform sampler2D depths, drawn;
out vec4 color;

float depth_at(int x, int y) {
    return texelFetch(depths, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), ivec2(picture_pixels) - 1), 0).r;
}

vec3 color_at(vec2 offset) {
    return textureLod(drawn, (gl_FragCoord.xy + offset) / picture_pixels, 0.0).rgb;
}

float brightness_at(float x, float y) {
    return dot(color_at(vec2(x, y)), vec3(0.3, 0.4, 0.3));
}

void main() {
#ifdef MASK
    // Within a slice, depth is level over a plane, and what is left of its quarter goes as 1 over the distance.
    float here = depth_at(0, 0), nearness = 0.25 - mod(here, 0.25);
    float bend = abs(depth_at(-1, 0) + depth_at(1, 0) + depth_at(0, -1) + depth_at(0, 1) - 4.0 * here);
    if (bend < 0.04 * nearness) discard;
    color = vec4(0.0);
#else
    float rising = brightness_at(1.0, 1.0) - brightness_at(-1.0, -1.0);
    float falling = brightness_at(1.0, -1.0) - brightness_at(-1.0, 1.0);
    vec2 along = vec2(falling - rising, falling + rising), size = abs(along);
    along /= max(min(size.x, size.y), 0.25 * max(size.x, size.y)) + 1e-3;
    color = vec4(0.3 * (color_at(0.2 * along) + color_at(-0.2 * along)) +
                     0.2 * (color_at(0.6 * along) + color_at(-0.6 * along)),
                 1.0);
#endif
}

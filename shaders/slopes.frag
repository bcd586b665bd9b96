// Central differences of one level's heights. They are wrong along the texture's moving seam, which nothing reads.
uniform sampler2DArray heights;
uniform int level;
out vec2 slope;

float height_at(ivec2 offset) {
    return texelFetch(heights, ivec3((ivec2(gl_FragCoord.xy) + offset + TEXTURE_SIDE) % TEXTURE_SIDE, level), 0).r;
}

void main() {
    vec2 rise = vec2(height_at(ivec2(1, 0)) - height_at(ivec2(-1, 0)), height_at(ivec2(0, 1)) - height_at(ivec2(0, -1)));
    slope = clamp(rise / float(2 << level), -1000.0, 1000.0); // half floats end at 65504
}

// One square block of a level's relief.
layout(location = 0) in ivec2 corner; // in samples, within twice the texture's side, so that the next level's follows

uniform int side, block_side;
flat out vec2 wrapped;

void main() {
    ivec2 texel = corner % side;
    wrapped = vec2(corner - texel);
    texel += block_side * ivec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * vec2(texel) / float(side) - 1.0, 0.0, 1.0);
}

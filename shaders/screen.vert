// One triangle that covers the target, at a depth from 0 to 1.
uniform float screen_depth;

void main() {
    gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 2.0 * screen_depth - 1.0, 1.0);
}

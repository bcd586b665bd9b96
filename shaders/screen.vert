// One triangle that covers the target, at the far end of the depth range.
out vec2 on_screen;

void main() {
    on_screen = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    gl_Position = vec4(on_screen, 1.0, 1.0);
}

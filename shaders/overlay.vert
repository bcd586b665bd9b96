layout(location = 0) in vec2 corner; // in dots from the top left
uniform vec2 dot_size;

void main() {
    gl_Position = vec4(corner.x * dot_size.x - 1.0, 1.0 - corner.y * dot_size.y, 0.0, 1.0);
}

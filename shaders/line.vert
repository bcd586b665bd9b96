// A line is drawn a little nearer than it is, so that one which follows the ground is not lost in it.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 paint;

uniform mat4 projection;
out vec3 ink;

void main() {
    ink = paint;
    float pull = min((0.1 + 0.06 * length(position)) / max(length(position), 1e-3), 0.5);
    gl_Position = projection * vec4(position * (1.0 - pull), 1.0);
}

// A box with rounded edges. Rounded all the way, it is a sphere or a capsule.
layout(location = 0) in vec3 centre;
layout(location = 1) in vec4 rotation;  // w, x, y, z
layout(location = 2) in vec4 half_size; // and the radius of the edges
layout(location = 3) in vec3 paint;

const int FACE_SIDE = 10;

uniform mat4 projection;
out vec3 position, normal, albedo;

vec3 turned(vec3 v) {
    return v + 2.0 * cross(rotation.yzw, cross(rotation.yzw, v) + rotation.x * v);
}

void main() {
    int face = gl_VertexID / (FACE_SIDE * FACE_SIDE);
    vec2 grid = vec2(gl_VertexID % FACE_SIDE, gl_VertexID / FACE_SIDE % FACE_SIDE) - 0.5 * float(FACE_SIDE - 1);
    // The middle cell of a face is its flat part, so the vertices around it all point straight out.
    vec3 corner = vec3(sign(grid), 1.0), outward = vec3((abs(grid) - 0.5) / float(FACE_SIDE / 2 - 1), 1.0);
    if (face >= 3) corner = -corner.yxz, outward = outward.yxz;
    for (int i = 0; i < 2 && i < face % 3; i++) corner = corner.yzx, outward = outward.yzx;
    outward = normalize(outward * corner);

    position = centre + turned(corner * (half_size.xyz - half_size.w) + outward * half_size.w);
    normal = turned(outward);
    albedo = from_srgb(paint);
    gl_Position = projection * vec4(position, 1.0);
}

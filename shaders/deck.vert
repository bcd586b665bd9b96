// One straight span of a bridge: a slab between two parapets.
layout(location = 0) in vec4 start;     // and half its width
layout(location = 1) in vec4 start_way; // the direction, of any length, and the distance along
layout(location = 2) in vec4 finish;
layout(location = 3) in vec4 finish_way;
layout(location = 4) in vec4 build; // material, depth, height of the parapets

const float PARAPET_WIDTH = 0.3, LIFT = 0.02; // which keeps a deck that lies on the ground clear of it

// Around the cross-section, from the left of the surface: the side, whether it is the outer face, and the level.
const vec3 CORNERS[8] = vec3[8](vec3(1, 0, 0), vec3(-1, 0, 0), vec3(-1, 0, 1), vec3(-1, 1, 1), vec3(-1, 1, -1),
                                vec3(1, 1, -1), vec3(1, 1, 1), vec3(1, 0, 1));
const vec2 NORMALS[8] =
    vec2[8](vec2(0, 1), vec2(1, 0), vec2(0, 1), vec2(-1, 0), vec2(0, -1), vec2(1, 0), vec2(0, 1), vec2(-1, 0));

uniform mat4 projection;
out vec3 position, normal;
out vec3 on_deck; // across, along, half the width
flat out int material; // 0 but for the surface

void main() {
    int face = gl_VertexID / 6, vertex = gl_VertexID % 6;
    int first = 50 >> vertex & 1, second = 44 >> vertex & 1; // the two triangles of a square
    bool is_end = face >= 8, is_finish = is_end ? (face & 1) == 1 : second == 1;
    vec3 corner = CORNERS[(face + first) % 8];
    if (is_end) corner = face < 10 ? vec3(2 * first - 1, 1, -second) : vec3(face < 12 ? 1 : -1, first, second);
    vec4 middle = is_finish ? finish : start, way = is_finish ? finish_way : start_way;
    vec3 ahead = vec3(way.xy / max(length(way.xy), 1e-6), 0.0), left = vec3(-ahead.y, ahead.x, 0.0);
    float across = corner.x * (middle.w + corner.y * min(build.z, PARAPET_WIDTH));
    position = middle.xyz + across * left + vec3(0.0, 0.0, LIFT + corner.z * (corner.z > 0.0 ? build.z : build.y));

    vec3 run = finish.xyz - start.xyz, up = normalize(cross(run, left) + vec3(0.0, 0.0, 1e-6));
    normal = is_end ? (is_finish ? ahead : -ahead) : NORMALS[face % 8].x * left + NORMALS[face % 8].y * up;
    on_deck = vec3(across, way.z, middle.w);
    material = face == 0 ? int(build.x) : 0;
    #ifdef CASTING
    gl_Position = projection * vec4(position, 1.0);
#else
    // A little towards the eye, since the ground's triangles may lie a pixel or two above the true ground.
    gl_Position = projection * vec4(0.996 * position, 1.0);
#endif
}

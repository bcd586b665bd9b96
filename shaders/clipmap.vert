// One vertex of a clipmap patch. client/render/rings.h explains why the rings neither crack nor pop.
layout(location = 0) in ivec3 piece; // the patch's corner in cells from its ring's corner, and its level

uniform sampler2DArray heights;
uniform mat4 projection;
uniform int ring_cells, coarsest_level, texture_side;
uniform vec2 blend_cells;
uniform ivec2 ring_corner[LEVELS]; // whole metres from the metre that the rings' centre is in
uniform ivec4 ring_texel[LEVELS];  // of that corner, in this level's texture and in the next one's
uniform float clearance[LEVELS];
uniform vec2 centre_fraction;
uniform vec3 eye_from_centre;

invariant gl_Position;
out vec3 position;
out vec2 in_ring;
out float blended_level;

float height_at(ivec2 texel, int level) {
    texel -= texture_side * ivec2(greaterThanEqual(texel, ivec2(texture_side)));
    return texelFetch(heights, ivec3(texel, level), 0).r;
}

void main() {
    int level = piece.z;
    ivec2 cell = piece.xy + ivec2(gl_VertexID % (PATCH_CELLS + 1), gl_VertexID / (PATCH_CELLS + 1));

    // Every second vertex of the border has no partner in the next ring, and would leave pinholes along it. It joins
    // its neighbour; the surface stays the same, since it is all the next level's out here.
    if (cell.y == 0 || cell.y == ring_cells) cell.x &= ~1;
    if (cell.x == 0 || cell.x == ring_cells) cell.y &= ~1;

    vec2 place = vec2(ring_corner[level] + (cell << level)) - centre_fraction;
    float height = height_at(ring_texel[level].xy + cell, level);
    float cells_away = max(max(abs(place.x), abs(place.y)), clearance[level]) / float(1 << level);
    float blend = level == coarsest_level ? 0.0 : smoothstep(blend_cells.x, blend_cells.y, cells_away);
    if (blend > 0.0) {
        // The middle of the coarser edge or diagonal that this vertex lies on.
        ivec2 first = ring_texel[level].zw + (cell >> 1);
        float coarse = 0.5 * (height_at(first, level + 1) + height_at(first + (cell & 1), level + 1));
        height = cells_away >= blend_cells.y ? coarse : mix(height, coarse, blend);
    }

    position = vec3(place - eye_from_centre.xy, height - eye_height);
    in_ring = vec2(cell);
    blended_level = float(level) + blend;
    gl_Position = projection * vec4(position, 1.0);
}

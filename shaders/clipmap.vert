// One vertex of a patch. client/render/refinement.h explains why the ground neither cracks nor pops.
layout(location = 0) in ivec4 piece; // a patch of client/render/patch_lists.h

const int FINEST_HEIGHTS = -2, WHOLE = 255;

uniform sampler2DArray heights;
uniform mat4 projection;
uniform int patch_cells, first_level, texture_side;

// For each layer of the heights.
uniform ivec2 grid_corner[LEVELS - FINEST_HEIGHTS]; // in steps of the finest level, from the centre's metre
uniform ivec4 grid_texel[LEVELS - FINEST_HEIGHTS];  // of that corner, in this layer and in the next

uniform vec2 centre_fraction;
uniform vec3 eye_from_centre;

invariant gl_Position;
out vec3 position;
out vec2 in_grid;
out float blended_level;

float height_at(ivec2 texel, int layer) {
    texel -= texture_side * ivec2(greaterThanEqual(texel, ivec2(texture_side)));
    return texelFetch(heights, ivec3(texel, layer), 0).r;
}

void main() {
    int level = piece.z, layer = level - first_level;
    int row = (gl_VertexID * (65536 / (patch_cells + 1) + 1)) >> 16;
    ivec2 within = ivec2(gl_VertexID - row * (patch_cells + 1), row);
    ivec4 corners = (ivec4(piece.w) >> ivec4(0, 8, 16, 24)) & WHOLE;

    // Along an edge without weight, the neighbour may be coarser. Every second vertex would then have no partner, and
    // leave pinholes. It joins the one before it, which does not change the surface.
    ivec4 edges = corners.xzxy + corners.ywzw; // south, north, west, east
    if ((within.y == 0 && edges.x == 0) || (within.y == patch_cells && edges.y == 0)) within.x &= ~1;
    if ((within.x == 0 && edges.z == 0) || (within.x == patch_cells && edges.w == 0)) within.y &= ~1;

    // In whole numbers, so that both patches of an edge agree to the bit.
    ivec2 rows = corners.xz * (patch_cells - within.x) + corners.yw * within.x;
    int weight = rows.x * (patch_cells - within.y) + rows.y * within.y, whole = WHOLE * patch_cells * patch_cells;
    float blend = float(whole - weight) / float(whole);

    ivec2 cell = piece.xy + within;
    float height = height_at(grid_texel[layer].xy + cell, layer);
    if (weight < whole) {
        // The middle of the coarser edge or diagonal that this vertex lies on.
        ivec2 first = grid_texel[layer].zw + (cell >> 1);
        float coarse = 0.5 * (height_at(first, layer + 1) + height_at(first + (cell & 1), layer + 1));
        height = weight == 0 ? coarse : mix(height, coarse, blend);
    }

    vec2 place = vec2(grid_corner[layer] + (cell << (level - FINEST_HEIGHTS))) / float(1 << -FINEST_HEIGHTS);
    position = vec3(place - centre_fraction - eye_from_centre.xy, height - eye_height);
    in_grid = vec2(cell);
    blended_level = float(level) + blend;
    gl_Position = projection * vec4(position, 1.0);
}

// Reads client/render/texel_rows.h.
uniform usampler2DArray rows;

uvec4 row_texel(int address) {
    return texelFetch(rows, ivec3(address & 255, address >> 8 & 255, address >> 16), 0);
}

vec4 bytes_of(uint bits) {
    return vec4(uvec4(bits) >> uvec4(0, 8, 16, 24) & 255u);
}

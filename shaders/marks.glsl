// What things leave in the picture until it is lit. Its colour is their albedo in sRGB, and its alpha one of these. A
// second picture has their normals, and how far the surface lies before the depth that was written.
const float SOLID_MARK = 0.0, LEAF_MARK = 0.25, GRASS_MARK = 0.6, DEEPEST_OFFSET = 16.0;

bool is_unlit(float alpha) {
    return alpha < 0.5 * (LEAF_MARK + GRASS_MARK);
}

bool is_blade(float alpha) {
    return abs(alpha - GRASS_MARK) < 0.1;
}

vec4 pack_surface(vec3 normal, float metres_nearer) {
    return (vec4(normal, metres_nearer / DEEPEST_OFFSET) * 127.0 + 128.0) / 255.0;
}

// From 0 to 1, and evenly spread over any few pixels. Jimenez, "Next Generation Post Processing" (2014).
float pixel_noise(vec2 pixel) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

// So that no two plants are quite the same. `tint` runs from -1 to 1, and the result multiplies sRGB.
vec3 tint_gain(float tint) {
    return 1.0 + tint * vec3(0.13, 0.09, 0.04);
}

// How large something is that ends before `reach`. Each shrinks away at a distance of its own, which `chance` picks.
float still_there(float away, float reach, float chance) {
    return clamp((1.0 - 0.16 * chance - away / reach) / 0.04, 0.0, 1.0);
}

// Photographs of the ground. Needs levels.glsl and surface.glsl.
uniform sampler2DArray photos;
uniform PageTexture photo_pages;
uniform float photo_pixel; // metres, of the sharpest photograph around

struct Photo {
    vec3 color;
    float strength;
    float detail; // how far the materials' own pattern shows through
};

// The albedo that the default sun and sky show as this colour on level ground. It undoes tone_map.
vec3 albedo_showing(vec3 shown) {
    shown = clamp(shown, 0.0, 1.0);
    vec3 a = 1.0 - 0.86 * shown, b = 0.03 - 0.4 * shown;
    return (sqrt(b * b + 0.248 * a * shown) - b) / (2.0 * a) / 1.12;
}

// Its pixels lie in the middles of the cells.
vec4 photo_of_level(vec3 position, int level) {
    vec3 at = FILTERED_AT(photo_pages, position, level);
    return textureLod(photos, at - vec3(0.5, 0.5, 0.0) / photo_pages.side, 0.0);
}

// Seen from above, a cliff has only a few pixels, which would be drawn out into stripes. So the steeper the ground, the
// more it is blurred and the more the materials show, until they are all that is left.
Photo photo_at(Spot spot) {
    float steep = 1.0 - smoothstep(0.42, 0.74, spot.normal.z);
    float pixel = sqrt(length(spot.footprint[0]) * length(spot.footprint[1]));
    float level = max(LEVEL_AT(photo_pages, spot.position), log2(0.7 * pixel));
    level = min(max(level, mix(level, log2(photo_pixel) + 3.0, steep)), float(coarsest_level));
    int fine = int(floor(level));
    vec4 texel = photo_of_level(spot.position, fine);
    if (fract(level) > 0.0) texel = mix(texel, photo_of_level(spot.position, min(fine + 1, coarsest_level)), fract(level));

    float magnified = 1.0 - smoothstep(0.04, 0.7, pixel / photo_pixel);
    float smear = (1.0 - smoothstep(0.2, 0.5, spot.normal.z)) * (1.0 - smoothstep(8.0, 40.0, pixel / photo_pixel));
    return Photo(from_srgb(texel.rgb / max(texel.a, 1e-3)), texel.a * (1.0 - smear),
                 0.6 * max(magnified, steep));
}

// A photograph has had its sun already. This is how much of ours is left out: most where it is in shadow itself.
float evenness_of(Photo photo) {
    return photo.strength * mix(0.9, 0.5, smoothstep(0.02, 0.2, dot(photo.color, vec3(0.3, 0.5, 0.2))));
}

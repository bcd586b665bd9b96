// The debug views of ground.frag.
uniform sampler2D drawn;          // the marks of clipmap.frag, or those of grass
uniform usampler2DArray arrivals; // for each page in the height texture, how many levels coarser its stand-in is

float grid_lines(Spot spot, float spacing) {
    vec2 from_line = abs(fract((eye_in_fine_period.xy + spot.position.xy) / spacing + 0.5) - 0.5) * spacing;
    vec2 pixel = abs(spot.footprint[0].xy) + abs(spot.footprint[1].xy);
    vec2 line = (1.0 - smoothstep(0.6, 1.4, from_line / pixel)) * (1.0 - smoothstep(0.05, 0.2, pixel / spacing));
    return max(line.x, line.y);
}

// Green where the page that is wanted has come, paler on coarser levels; yellow to red where a coarser one stands in.
vec3 streaming_color(Spot spot) {
    int level = int(floor(LEVEL_AT(height_pages, spot.position)));
    ivec2 page = ivec2(mod(SAMPLE_AT(height_pages, spot.position, level), height_pages.side)) / 128;
    float lacking = float(texelFetch(arrivals, ivec3(page, level - FINEST_LEVEL), 0).r);
    vec3 state = lacking == 0.0 ? mix(vec3(0.02, 0.25, 0.03), vec3(0.2, 0.3, 0.3), clamp(float(level) / 4.0, 0.0, 1.0))
                                : vec3(0.6, 0.5 / (lacking * lacking), 0.01);
    return mix(state * (1.0 - 0.6 * grid_lines(spot, 128.0)), vec3(4.0), grid_lines(spot, 512.0));
}

vec3 debug_albedo(vec3 albedo, Spot spot, Cover cover) {
    if (mode == SHOW_LEVELS) return texelFetch(drawn, ivec2(gl_FragCoord.xy), 0).rgb;
    if (mode == SHOW_TILES) return streaming_color(spot);
    if (mode != SHOW_MATERIALS) return albedo;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        sum += cover.shares[i] * (0.26 + 0.25 * cos(2.4 * float(cover.materials[i]) + vec3(0.0, 2.1, 4.2)));
    }
    return sum;
}

vec3 debug_color(vec3 shown, vec3 normal) {
    if (mode == SHOW_NORMALS) return 0.5 + 0.5 * normal;
    if (mode != WIREFRAME) return shown;
    return mix(0.6 * shown + 0.35, 0.35 * shown, texelFetch(drawn, ivec2(gl_FragCoord.xy), 0).r);
}

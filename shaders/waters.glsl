// Which water a ray meets. Needs rays.glsl and levels.glsl.
const float DAMP_HEIGHT = 0.18; // above the surface, to which the ground is wet
const float FLUSH_HEIGHT = 0.01; // as in water_pool.h
const int TABLE_WIDTH = 1024, TILES_ACROSS = 16, MAX_POOLS_PER_TILE = 1024; // as in water_table.c

uniform usampler2D water_table;

struct Water {
    float ahead; // to the surface
    float depth; // of what the ray meets behind it; negative on damp ground
    float cover; // of the pixel; 0 if the ray meets no water from above
    vec2 flow, tilt;
    float offset; // from a river's centre line
    vec4 color; // and its opacity a metre
};

uvec4 table_at(int place) {
    return texelFetch(water_table, ivec2(place % TABLE_WIDTH, place / TABLE_WIDTH), 0);
}

// The first WaterPlane or WaterBlock that the ray meets before `ahead`, or that the ground there lies just above.
Water find_pool(vec3 ray, float ahead) {
    ivec2 tile = ivec2(gl_FragCoord.xy / picture_pixels * float(TILES_ACROSS));
    ivec2 list = ivec2(table_at(tile.y * TILES_ACROSS + tile.x).xy);
    int found = -1;
    float nearest = NOTHING_THERE;
    for (int i = 0; i < MAX_POOLS_PER_TILE && i < list.y; i++) {
        int place = int(table_at(list.x + i).x);
        vec3 centre = uintBitsToFloat(table_at(place).xyz);
        float t = centre.z / ray.z;
        vec2 within = abs(mat2(uintBitsToFloat(table_at(place + 1))) * (t * ray.xy - centre.xy));
        bool is_met = t < ahead || (ray.z < 0.0 && ahead * ray.z < centre.z + DAMP_HEIGHT);
        if (t > 0.0 && t < nearest && is_met && max(within.x, within.y) <= 1.0) found = place, nearest = t;
    }
    return Water(nearest, (ahead - nearest) * -ray.z, float(found >= 0 && ray.z < 0.0), vec2(0.0), vec2(0.0), 0.0,
                 uintBitsToFloat(table_at(found + 2)));
}

#ifdef WATER_PAGES
uniform usampler2DArray water_samples;
uniform PageTexture water_pages;
uniform int look_count, eye_height_mm;
uniform vec4 lake_color, river_color;

// In metres, with the surface counted from the eye.
struct Paged {
    uint body;
    float surface, depth, inside, offset, spacing;
    vec2 flow, tilt;
};

// As water_blend_cell in water_page.c.
Paged paged_at(vec3 position) {
    int level = int(LEVEL_AT(water_pages, position));
    vec2 place = SAMPLE_AT(water_pages, position, level), cell = floor(place), within = place - cell;
    vec4 weights = vec4(1.0 - within.x, within.x, 1.0 - within.x, within.x) * vec2(1.0 - within.y, within.y).xxyy;
    ivec4 corners[4], lead = ivec4(0);
    float most = 0.0;
    for (int i = 0; i < 4; i++) {
        ivec2 texel = ivec2(mod(cell + vec2(i & 1, i >> 1) + 0.5, water_pages.side));
        corners[i] = ivec4(texelFetch(water_samples, ivec3(texel, LAYER_OF(water_pages, level)), 0));
        if (corners[i].y != 0 && weights[i] > most) most = weights[i], lead = corners[i];
    }
    vec4 rises, offsets, sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        ivec4 corner = corners[i];
        bool is_joined = corner.y != 0 && (corner.y == lead.y || abs(corner.x - lead.x) < 500);
        weights[i] *= float(is_joined);
        rises[i] = is_joined ? 0.001 * float(corner.x - lead.x) : 0.0;
        vec2 flow = vec2(corner.w << 16 >> 16, corner.w >> 16) / 32.0, away = within - vec2(i & 1, i >> 1);
        float offset = float(corner.z >> 24) / 32.0, inside = float(corner.z << 8 >> 24) / 32.0;
        offsets[i] = offset + (flow.x * away.y - flow.y * away.x) / max(length(flow), 1e-3);
        sum += weights[i] * vec4(flow, inside + abs(offset) - abs(offsets[i]), 0.1 * float(corner.z & 0xffff));
    }
    float total = max(dot(weights, vec4(1.0)), 1e-9), spacing = level_spacing(level);
    vec2 tilt = mix(rises.yz - rises.x, rises.w - rises.zy, within.yx) / spacing;
    sum /= total;
    return Paged(uint(lead.y), 0.001 * float(lead.x - eye_height_mm) + dot(weights, rises) / total, sum.w,
                 sum.z * spacing, dot(weights, offsets) / total * spacing, spacing, sum.xy, tilt);
}

vec4 color_of(Paged water) {
    int low = 0, high = look_count;
    for (int i = 0; i < 20 && high - low > 1; i++) {
        int middle = (low + high) / 2;
        if (table_at(TILES_ACROSS * TILES_ACROSS + 2 * middle).x <= water.body)
            low = middle;
        else
            high = middle;
    }
    int place = TILES_ACROSS * TILES_ACROSS + 2 * low;
    if (look_count > 0 && table_at(place).x == water.body) return uintBitsToFloat(table_at(place + 1));
    return water.flow == vec2(0.0) ? lake_color : river_color;
}

// A river that is thinner than a pixel is drawn wider and fainter, so that it stays one line.
float edge_cover(Paged water, vec3 ray, float ahead) {
    float speed = length(water.flow), pixel_m = 2.0 * ahead * half_picture.y / picture_pixels.y;
    if (speed == 0.0) return clamp(0.5 + water.inside / pixel_m, 0.0, 1.0);
    vec3 across = vec3(-water.flow.y, water.flow.x, 0.0) / speed;
    pixel_m = min(length(across * pixel_footprint(ray, ahead, normalize(vec3(-water.tilt, 1.0)))), 1.4 * water.spacing);
    float half_width = max(water.inside + abs(water.offset), 0.0), drawn_half = max(half_width, 0.55 * pixel_m);
    return clamp(0.5 + (water.inside + drawn_half - half_width) / pixel_m, 0.0, 1.0) * pow(half_width / drawn_half, 0.3);
}

// A ray that enters a lake or a river ends on its bed. So the water is looked up where the ray ends, however many there
// are, and the ray is followed back to the surface from there.
Water find_paged(vec3 ray, float ahead) {
    vec3 ground = ray * min(ahead, 1e7);
    Paged over = paged_at(ground);
    float distance_m = length(ground), depth = over.surface - ground.z;
    bool flows = over.flow != vec2(0.0);
    // A ray that comes from below the surface has entered where the water ends or falls, so there it faces the eye.
    float closing = dot(over.tilt, ray.xy) - ray.z, from_below = max(-closing, 0.0);
    vec2 facing = 3.0 * from_below * ray.xy / max(dot(ray.xy, ray.xy), 0.1);
    closing = max(closing + 3.0 * from_below, flows || from_below > 0.0 ? 0.06 : 1e-5);
    float surface_ahead = max(ahead - depth / closing, (over.surface > 0.0 ? 0.5 : 0.001) * ahead);

    // Distant ground is too coarse to hold a river's bed, so there the river is laid on it.
    float coarseness = max(distance_m / water_pages.half_reach, over.spacing);
    float laid = float(flows) * smoothstep(1.3, 3.0, coarseness) * (1.0 - smoothstep(0.4, 0.8, -depth / coarseness));
    if (depth < 0.0) surface_ahead = mix(surface_ahead, ahead, laid);
    depth = mix(depth, max(depth, over.depth * clamp(0.45 + 0.2 * over.inside, 0.45, 0.8) + 0.0002 * distance_m), laid);
    bool is_met = over.body != 0u && depth > -DAMP_HEIGHT && ahead < NOTHING_THERE;
    float cover = float(is_met) * edge_cover(over, ray, min(ahead, 1e7));
#ifndef MASK
    Paged entered = paged_at(ray * surface_ahead);
    if (entered.body != 0u && entered.inside > 0.0 && from_below == 0.0) {
        float missed = (surface_ahead * ray.z - entered.surface) / max(dot(entered.tilt, ray.xy) - ray.z, closing);
        if (flows && laid == 0.0) surface_ahead = clamp(surface_ahead + missed, 0.5 * surface_ahead, ahead);
        over = entered;
    }
#endif
    return Water(surface_ahead, depth, cover, over.flow, over.tilt + facing, over.offset, color_of(over));
}
#endif

Water find_water(vec3 ray, float ahead) {
    Water pool = find_pool(ray, ahead);
#ifdef WATER_PAGES
    Water paged = find_paged(ray, ahead);
    if (paged.cover > 0.0 && (pool.cover == 0.0 || paged.depth > pool.depth + FLUSH_HEIGHT + 1e-5 * ahead)) {
        if (pool.depth > 0.0 && pool.cover > 0.0) paged.cover = 1.0;
        return paged;
    }
#endif
    return pool;
}

// Which roads and river beds cover a place. client/stream/ribbon_cover.c does the same for queries, and road_grid.c
// says what the texels hold. Needs paving.glsl.
const int ROAD_SCALES = 15, ROAD_TEXTURE_WIDTH = 2048, ROAD_GRID_SIDE = 128, ROAD_CELL_PIECES = 63;
const float ROAD_GRID_REACH = 48.0, ROAD_MARGIN = 0.2, MAX_ROUNDING = 3.0, VANISHING_WIDTHS = 8000.0;
const int STARTS_SQUARE = 256, ENDS_SQUARE = 512;

uniform sampler2D road_texels;
uniform vec3 road_grids[ROAD_SCALES]; // the eye from each one's corner, and its first row; below 0 if it is empty

// The upper first.
struct Roads {
    Paving pavings[2];
    vec2 shares;
};

// A place, as the nearest piece of one road sees it.
struct Lane {
    Paving paving;
    float share, blur;
    float beyond; // how far it lies past the piece's end
    float is_uncut;
};

vec4 road_texel(int index) {
    return texelFetch(road_texels, ivec2(index % ROAD_TEXTURE_WIDTH, index / ROAD_TEXTURE_WIDTH), 0);
}

// A road that is thinner than a pixel is drawn a little stronger than it is, as on a map, and fades far away.
float lane_share(Lane lane, float inside, float distance_m) {
    float half_width = lane.paving.half_width;
    float boost = pow(max(0.5 * lane.blur / half_width, 1.0), 0.45);
    float fading = 1.0 - smoothstep(0.5, 1.0, distance_m / (2.0 * half_width * VANISHING_WIDTHS));
    return stripe(max(half_width - inside, 0.0), half_width, lane.blur) * boost * fading * lane.is_uncut;
}

// `found` is how far inside, the road's order, and the piece's texel.
Lane lane_of(vec3 found, vec2 place, Spot spot, float cell_m) {
    vec4 ends = road_texel(int(found.z)), build = road_texel(int(found.z) + 1), joints = road_texel(int(found.z) + 2);
    float length_m = max(length(ends.zw - ends.xy), 1e-6);
    vec2 ahead = (ends.zw - ends.xy) / length_m;
    mat2 to_road = mat2(-ahead.y, ahead.x, ahead.x, ahead.y);
    vec2 local = to_road * (place - ends.xy);
    float on = clamp(local.y, 0.0, length_m), beyond = abs(local.y - on);
    // Measured between the lines that halve its corners, the distance along goes on into the next piece without a jump.
    vec2 to_ends = vec2(local.y, length_m - local.y) - local.x * joints.xy;
    float along = mix(joints.z, joints.w, to_ends.x / max(to_ends.x + to_ends.y, 0.2 * length_m));

    int flags = int(build.z);
    mat2 footprint = to_road * mat2(spot.footprint[0].xy, spot.footprint[1].xy);
    Paving paving = Paving(flags & 255, vec2(local.x, along), footprint, mix(build.x, build.y, on / length_m), found.x, ahead);
    vec2 outward = normalize(vec2(local.x + 1e-5, local.y - on));
    float softness = 0.01 + 0.5 * material_part(paving.material, PAVING).y;
    float blur = clamp(1.3 * length(outward * footprint), softness, 2.0 * max(ROAD_MARGIN * cell_m, MAX_ROUNDING));
    bool is_cut = beyond > 0.0 && (flags & (local.y < 0.0 ? STARTS_SQUARE : ENDS_SQUARE)) != 0;
    return Lane(paving, 0.0, blur, beyond, is_cut ? 0.0 : 1.0);
}

// How far inside both roads together, with the corners between them rounded.
float inside_both(Lane a, Lane b) {
    float narrower = min(a.paving.half_width, b.paving.half_width);
    float rounding = min(narrower, MAX_ROUNDING) * abs(determinant(mat2(a.paving.ahead, b.paving.ahead))) *
                     (1.0 - smoothstep(0.0, 0.5 * narrower, max(a.beyond, b.beyond)));
    float overlap = max(rounding - abs(a.paving.inside - b.paving.inside), 0.0);
    return max(a.paving.inside, b.paving.inside) + overlap * overlap / max(4.0 * rounding, 1e-6);
}

// Of the roads that the place is on, `top` is the highest; if it is on none, the nearest. `other` is the one of the rest
// that it lies furthest inside. Each is as lane_of takes it.
void find_pieces(int first, int count, vec2 place, out vec3 top, out vec3 other) {
    top = other = vec3(-1e9, -1.0, 0.0);
    for (int i = 0; i < ROAD_CELL_PIECES && i < count; i++) {
        vec4 ends = road_texel(first + 3 * i), build = road_texel(first + 3 * i + 1);
        vec2 run = ends.zw - ends.xy, from_start = place - ends.xy;
        float t = clamp(dot(from_start, run) / max(dot(run, run), 1e-9), 0.0, 1.0);
        vec3 found = vec3(mix(build.x, build.y, t) - length(from_start - t * run), build.w, float(first + 3 * i));
        bool is_same = found.y == top.y, is_better = found.x > top.x && (is_same || top.x < 0.0);
        if (!is_same) other = is_better ? top : found.x > other.x ? found : other;
        if (is_better) top = found;
    }
}

// Asphalt has a clean edge, and loose materials a ragged one.
float fraying_of(int material, Spot spot, float blur) {
    vec4 paving = material_part(material, PAVING);
    vec2 place = (eye_in_fine_period.xy + spot.position.xy) / 16.0;
    vec4 noise = textureLod(variation, place, log2(4.0 * blur)) - 0.5;
    return paving.y * (noise.x + noise.w);
}

Roads roads_at(Spot spot) {
    Roads roads;
    roads.pavings[0] = roads.pavings[1] = Paving(0, vec2(0.0), mat2(1.0), 1.0, 0.0, vec2(0.0));
    roads.shares = vec2(0.0);
    vec3 away = abs(spot.position + eye_from_centre);
    float distance_m = max(max(away.x, away.y), max(away.z, 1.0));
    int scale = clamp(int(floor(log2(distance_m / ROAD_GRID_REACH))), 0, ROAD_SCALES - 1);
    float cell_m = float(2 << scale);
    vec2 place = road_grids[scale].xy + spot.position.xy;
    ivec2 cell = ivec2(floor(place / cell_m));
    if (road_grids[scale].z < 0.0 || min(cell.x, cell.y) < 0 || max(cell.x, cell.y) >= ROAD_GRID_SIDE) return roads;
    int start = int(road_grids[scale].z) * ROAD_TEXTURE_WIDTH;
    int entry = int(road_texel(start + (cell.y * ROAD_GRID_SIDE + cell.x) / 4)[cell.x & 3]);
    if ((entry & ROAD_CELL_PIECES) == 0) return roads;

    vec3 top, other;
    find_pieces(start + ROAD_GRID_SIDE * ROAD_GRID_SIDE / 4 + 3 * (entry >> 6), entry & ROAD_CELL_PIECES, place, top, other);
    Lane first = lane_of(top, place, spot, cell_m), second = first;
    float fraying = fraying_of(first.paving.material, spot, first.blur);
    second.share = 0.0;
    if (other.y >= 0.0) {
        second = lane_of(other, place, spot, cell_m);
        second.share = lane_share(second, other.x + fraying_of(second.paving.material, spot, second.blur), distance_m);
        if (second.paving.material == first.paving.material) first.paving.inside = inside_both(first, second);
    }
    first.share = lane_share(first, first.paving.inside + fraying, distance_m);
    if (second.paving.material == first.paving.material && first.is_uncut > 0.0) {
        first.share = max(first.share, second.share);
        second.share = 0.0;
    }
    bool is_under = other.y > top.y;
    roads.pavings[0] = is_under ? second.paving : first.paving;
    roads.pavings[1] = is_under ? first.paving : second.paving;
    roads.shares = is_under ? vec2(second.share, first.share) : vec2(first.share, second.share);
    roads.shares.y *= 1.0 - roads.shares.x;
    return roads;
}

// One corner of an impostor's card. A run is one of three things:
//              place                    form                    source
//   a card     its foot and angle       its scales              its layer, tint, and range of pixel_noise
//   a stand    its cell's corner, side  its variants' layers    its first texel, and its reach
//   CANOPY     a block's corner, level  the ring of that level  a seed
layout(location = 0) in vec4 place;
layout(location = 1) in vec4 form;
layout(location = 2) in vec4 source;
#include "rows.glsl"
#include "views.glsl"
#include "marks.glsl"
#ifdef CANOPY
#include "levels.glsl"
#include "relief.glsl"
#include "heights.glsl"
#include "canopy.glsl"
#endif

const int IMPOSTORS = 64;
const float FADE_SHARE = 0.14;

uniform mat4 projection;
uniform vec4 card_shapes[IMPOSTORS]; // its cylinder, whose radius is negative if it has leaves; its middle; its meshes' end
uniform float detail, view_side;
uniform bool is_stand;

out vec4 in_views;   // where the corner is in the two nearest bearings, from -1 to 1
flat out vec4 views; // the bearing and the elevation, counted in views; the layer; the mipmap
flat out vec4 look;  // the cosine and sine of the angle, the tint, and the mark
flat out vec4 depth; // half the model's, how far the card is moved, the share of pixel_noise, and the cutoff

struct Card {
    vec3 foot;
    vec2 scales; // across and up
    float angle, layer, tint, share;
};

#ifdef CANOPY
vec4 random_bytes(uint seed) {
    seed = (seed ^ seed >> 16) * 0x21f0aaadu;
    seed = (seed ^ seed >> 15) * 0x735a2d97u;
    return bytes_of(seed ^ seed >> 15) / 256.0;
}

// Each texel has one tree or none. Where it should have several, that one is wider.
Card find_card(int index) {
    uint seed = uint(source.x) * 256u + uint(index);
    vec4 chance = random_bytes(seed), more = random_bytes(~seed);
    int level = int(place.z);
    float spacing = level_spacing(level);
    vec3 foot = vec3(place.xy + spacing * (vec2(index & 15, index >> 4) + chance.xy), 0.0);
    foot.z = ground_on_level(foot, max(level - 1, int(ceil(height_pages.finest_level))));
    vec4 trees = trees_on_level(foot, level) * spacing * spacing;
    float count = dot(trees, vec4(1.0)), pick = chance.z * count, away = length(foot);
    int sort = int(dot(step(vec3(trees.x, trees.x + trees.y, count - trees.w), vec3(pick)), vec3(1.0)));
    float size = tree_sizes[3][sort] * (0.82 + 0.36 * more.x) * float(chance.w < count) *
                 still_there(away, form.y, more.w) * (1.0 - still_there(away, form.x, more.w));
    return Card(foot, size * vec2(clamp(sqrt(count), 1.0, widest_card(spacing)), 1.0), WHOLE_TURN * more.y,
                tree_cards[sort][index + int(4.0 * more.y) & 3], 2.0 * more.z - 1.0, 1.0);
}
#else
Card find_card(int index) {
    if (!is_stand) return Card(place.xyz, form.xz, place.w, source.x, source.y, source.w);
    uvec4 texel = row_texel(int(source.x) + index);
    vec4 last = bytes_of(texel.w);
    vec3 foot = place.xyz + vec3(vec2(texel.x & 65535u, texel.x >> 16) * place.w / 65535.0, uintBitsToFloat(texel.y));
    float scale = uintBitsToFloat(texel.z), layer = form[int(last.z)], share = 1.0;
#ifndef CASTING
    vec4 shape = card_shapes[max(int(layer), 0)];
    share = (length(foot + vec3(0.0, 0.0, shape.z * scale)) / (scale * shape.w * detail + 1e-6) - 1.0) / FADE_SHARE + 1.0;
#endif
    scale *= still_there(length(foot), source.y, last.x / 256.0);
    return Card(foot, vec2(scale), WHOLE_TURN * float(texel.w & 65535u) / 65535.0, layer, last.w / 127.5 - 1.0, share);
}
#endif

vec2 turned(vec2 way, float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * way;
}

void main() {
    Card card = find_card(gl_VertexID >> 2);
    vec4 shape = card_shapes[max(int(card.layer), 0)];
    vec2 corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) - 1.0, cylinder = abs(shape.xy) * card.scales;
    vec3 middle = card.foot + vec3(0.0, 0.0, shape.z * card.scales.y);
    float away = length(middle);
#ifdef CASTING
    vec3 to_viewer = to_sun;
    float moved = 0.0;
#else
    // Towards the eye, or half of a rock's card would lie in the ground.
    vec3 to_viewer = -middle / away;
    float moved = min(0.5 * min(cylinder.x, cylinder.y), 0.25 * DEEPEST_OFFSET);
#endif
    vec3 extent = view_extent(cylinder, to_viewer);
    vec3 position = (middle + view_axes(to_viewer) * vec3(corner * extent.xy, 0.0)) * (1.0 - moved / away);
    bool is_there = card.share > 0.0 && card.scales.y > 0.0 && card.layer >= 0.0;
    gl_Position = is_there ? projection * vec4(position, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);

    float bearing = BEARINGS * fract((atan(to_viewer.y, to_viewer.x + 1e-6) - card.angle) / WHOLE_TURN);
    float elevation = (ELEVATIONS - 1.0) * asin(clamp(to_viewer.z, 0.0, 1.0)) / (0.25 * WHOLE_TURN);
    // From above, a change of bearing only turns the picture.
    vec2 turns = (fract(bearing) - vec2(0.0, 1.0)) * WHOLE_TURN / BEARINGS * smoothstep(2.0, 2.7, elevation);
    in_views = vec4(turned(corner, turns.x), turned(corner, turns.y));
    float pixels = sqrt(extent.x * extent.y) * picture_pixels.y / (half_picture.y * away);
    float mipmap = clamp(log2(view_side / pixels) - 0.25, 0.0, log2(view_side) - 2.0);
#ifdef CASTING
    mipmap = log2(view_side) - 5.0;
#endif
    views = vec4(bearing, elevation, card.layer, mipmap);
    look = vec4(cos(card.angle), sin(card.angle), card.tint, shape.x < 0.0 ? LEAF_MARK : SOLID_MARK);
    // A small card's alpha is a share of many leaves, and a higher cutoff would thin the wood out.
    depth = vec4(extent.z, moved, card.share, mix(0.45, 0.3, smoothstep(0.0, 3.0, mipmap)));
}

// Lights, textures and fogs the ground.
const int MAX_MATERIALS = 8;
const int WIREFRAME = 1, SHOW_LEVELS = 2, SILHOUETTE = 3;

// A level's slopes are read out to twice this many samples, which is within what a view holds of it.
const float SLOPE_REACH = 116.0;

uniform int mode, finest_level, coarsest_level;
uniform sampler2DArray slopes, material_colors, material_bumps;
uniform sampler2D variation;
uniform vec2 eye_texel[LEVELS];
uniform vec2 eye_in_fine_period, eye_in_wide_period;
uniform int material_count;
uniform float material_layer[MAX_MATERIALS];
uniform vec4 material_range[MAX_MATERIALS];

centroid in vec3 position;
in vec2 in_ring;
in float blended_level;
out vec4 color;

struct Surface {
    vec3 albedo;
    float height;
    vec3 tilt; // to add to the normal
};

vec3 position_dx, position_dy; // taken up front, because textures are read inside branches

vec2 slope_at(int level) {
    vec2 texel = eye_texel[level] + position.xy / float(1 << level) + 0.5;
    return textureLod(slopes, vec3(texel / float(TEXTURE_SIDE), level), 0.0).rg;
}

// By distance, not by ring: the shading is a level finer than the triangles, and does not move when they do.
vec3 ground_normal() {
    vec3 away = abs(position);
    float level = log2(max(max(away.x, away.y), max(away.z, 1.0)) / SLOPE_REACH);
    level = clamp(level, float(finest_level), float(coarsest_level));
    float blend = smoothstep(0.3, 1.0, fract(level));
    vec2 slope = slope_at(int(level));
    if (blend > 0.0) slope = mix(slope, slope_at(int(level) + 1), blend);
    return normalize(vec3(-slope, 1.0));
}

// One texture laid along two axes of the world, `period` metres a repeat.
void add_projection(inout Surface sum, float layer, vec3 place, vec3 u, vec3 v, float period, float weight) {
    mat3x2 onto = transpose(mat2x3(u, v)) / period;
    vec3 at = vec3(onto * place, layer);
    vec4 texel = textureGrad(material_colors, at, onto * position_dx, onto * position_dy);
    vec2 bump = textureGrad(material_bumps, at, onto * position_dx, onto * position_dy).rg * 4.0 - 2.0;
    sum.albedo += weight * texel.rgb;
    sum.height += weight * texel.a;
    sum.tilt -= weight * (bump.x * u + bump.y * v);
}

// From above, and from the side where the ground is steep.
Surface project(float layer, vec3 place, vec3 weights, float period) {
    Surface sum = Surface(vec3(0.0), 0.0, vec3(0.0));
    if (weights.z > 0.0) add_projection(sum, layer, place, vec3(1, 0, 0), vec3(0, 1, 0), period, weights.z);
    if (weights.y > 0.0) add_projection(sum, layer, place, vec3(1, 0, 0), vec3(0, 0, 1), period, weights.y);
    if (weights.x > 0.0) add_projection(sum, layer, place, vec3(0, 1, 0), vec3(0, 0, 1), period, weights.x);
    return sum;
}

// The texture at a large scale everywhere, and at its true scale up close.
Surface material_surface(int material, vec3 place, vec3 weights, float nearness) {
    float layer = material_layer[material];
    vec3 mean = textureLod(material_colors, vec3(0.0, 0.0, layer), 16.0).rgb;
    Surface wide = project(layer, place, weights, 64.0);
    float boldness = mix(0.22, 0.8, 1.0 - weights.z); // on level ground a magnified pattern would show its repeats
    wide.albedo = mix(mean, wide.albedo, boldness);
    wide.tilt *= boldness * boldness;
    if (nearness <= 0.0) return wide;
    Surface fine = project(layer, place, weights, 4.0);
    return Surface(wide.albedo * mix(vec3(1.0), fine.albedo / mean, nearness), mix(wide.height, fine.height, 0.6 * nearness),
                   wide.tilt + nearness * fine.tilt);
}

float share_within(float value, vec2 range, float softness) {
    return smoothstep(-softness, softness, value - range.x) * smoothstep(-softness, softness, range.y - value);
}

// Each material lies over those before it. Gives the two that show most, and the share of the second.
float choose_materials(float degrees, float altitude, vec4 noise, out int first, out int second) {
    float most = 0.0, next = 0.0, uncovered = 1.0;
    first = second = 0;
    for (int i = material_count - 1; i >= 0; i--) {
        vec4 range = material_range[i];
        vec2 slope_range = vec2(range.x > 0.0 ? range.x : -99.0, range.y < 90.0 ? range.y : 199.0);
        float fringe = min(0.1 * (range.w - range.z), 60.0) + 0.01;
        float cover = share_within(degrees + 9.0 * noise.x, slope_range, 5.0) *
                      share_within(altitude + 2.0 * fringe * noise.y, range.zw, fringe);
        float share = uncovered * (i == 0 ? 1.0 : cover);
        uncovered -= share;
        if (share > most) {
            second = first, next = most;
            first = i, most = share;
        } else if (share > next) {
            second = i, next = share;
        }
    }
    return next / max(most + next, 1e-6);
}

// From -1 to 1, with features from metres to kilometres.
vec4 large_variation() {
    vec2 wide = eye_in_wide_period + position.xy;
    mat2 turn = mat2(2.0, 1.0, -1.0, 2.0); // whole numbers, so that the period still divides the wide one
    return 1.1 * texture(variation, wide / 8192.0) + 0.9 * texture(variation, turn * wide / 1024.0).yzwx - 1.0;
}

Surface ground_surface(vec3 normal, float distance_m) {
    vec4 noise = 2.0 * large_variation();
    vec3 place = vec3(eye_in_fine_period + position.xy, eye_height + position.z);
    vec3 weights = normal * normal;
    weights = max(weights * weights / dot(weights, weights) - 0.15, 0.0);
    weights /= weights.x + weights.y + weights.z;
    float nearness = 1.0 - smoothstep(30.0, 160.0, distance_m);

    int first, second;
    float share = choose_materials(degrees(acos(min(normal.z, 1.0))), place.z, noise, first, second);
    Surface surface = material_surface(first, place, weights, nearness);
    if (share > 0.004) {
        // The higher of the two textures wins, so that stones stand out of grass instead of fading into it.
        Surface other = material_surface(second, place, weights, nearness);
        share = smoothstep(0.15, 0.85, share + 2.4 * share * (1.0 - share) * (other.height - surface.height));
        surface.albedo = mix(surface.albedo, other.albedo, share);
        surface.tilt = mix(surface.tilt, other.tilt, share);
    }

    // Patches of drier and lusher growth. Grey and white have no colour to vary, and only change in brightness.
    vec3 albedo = surface.albedo;
    float colorfulness = 1.0 - min(albedo.r, min(albedo.g, albedo.b)) / max(albedo.r, max(albedo.g, 1e-4));
    surface.albedo *= 1.0 + colorfulness * noise.z * vec3(0.45, 0.10, 0.2) + (0.3 - 0.3 * albedo.g) * noise.w;
    return surface;
}

vec3 light(Surface surface, vec3 normal) {
    vec3 bumped = normalize(normal + surface.tilt - normal * dot(normal, surface.tilt));
    float direct = max(dot(bumped, to_sun), 0.0) * smoothstep(-0.05, 0.1, dot(normal, to_sun));
    vec3 lit = surface.albedo * (2.9 * direct * sun_light + (0.7 + 0.5 * bumped.z) * sky_light);
    return 1.0 - exp(-1.15 * lit);
}

// Torque3D's fog, then a fade into the sky before the ground ends.
vec3 add_air(vec3 lit, float distance_m) {
    float thinning = atmosphere_height > 0.0 ? 1.0 - (eye_height + position.z) / atmosphere_height : 1.0;
    float visibility = exp(-fog_density * max(distance_m - fog_offset, 0.0) * max(thinning, 0.0));
    vec3 direction = position / distance_m;
    float vanishing = smoothstep(0.7, 1.0, length(position.xy) / visible_distance);
    return mix(mix(haze_color(direction), lit, visibility), sky_color(direction), vanishing);
}

float wire() {
    vec3 lines = vec3(in_ring, in_ring.x - in_ring.y);
    vec3 pixels = abs(fract(lines + 0.5) - 0.5) / max(fwidth(lines), 1e-6);
    return 1.0 - smoothstep(0.0, 1.0, min(pixels.x, min(pixels.y, pixels.z)));
}

void main() {
    if (mode == SILHOUETTE) {
        color = vec4(1.0);
        return;
    }
    position_dx = dFdx(position);
    position_dy = dFdy(position);
    float distance_m = length(position);
    vec3 normal = ground_normal();
    Surface surface = ground_surface(normal, distance_m);
    if (mode == SHOW_LEVELS) surface.albedo = 0.26 + 0.22 * cos(2.0 * blended_level + vec3(0.0, 2.1, 4.2));
    vec3 lit = light(surface, normal);
    if (mode == WIREFRAME) lit = mix(0.5 * lit + 0.25, 0.15 * lit, wire());
    color = to_screen(add_air(lit, distance_m), gl_FragCoord.xy);
}

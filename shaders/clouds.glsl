// One thin layer of cloud. Needs a sampler named `variation`.
const float CLOUD_PERIOD = 32768.0, CLOUD_HEIGHT = 4200.0;

uniform float cloud_cover;

// Above 0 inside a cloud. `place` is within the wide period.
float cloud_shape(vec2 place, float lod) {
    return textureLod(variation, place / CLOUD_PERIOD, lod).w - 0.74 + 0.46 * cloud_cover;
}

float sunshine_through_clouds(vec3 position) {
    vec2 above = to_sun.xy / max(to_sun.z, 0.1) * max(CLOUD_HEIGHT - eye_height - position.z, 0.0);
    float shade = smoothstep(0.02, 0.14, cloud_shape(eye_in_wide_period.xy + position.xy + above, 0.0));
    return 1.0 - min(8.0 * cloud_cover, 0.72) * shade;
}

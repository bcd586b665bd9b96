// The sky in any direction, without the sun's disc. Needs air.glsl and clouds.glsl.
uniform vec3 zenith_color, cloud_light, cloud_shade;
uniform float horizon_sharpness;
uniform samplerCube sky_box;
uniform bool box_is_z_up;
uniform float fog_band; // how far up the box the fog reaches

vec3 add_clouds(vec3 sky, vec3 direction) {
    // The layer curves down to the horizon, and stays overhead however high the eye is.
    float rise = max(CLOUD_HEIGHT - eye_height, 1500.0), up = max(direction.z, 0.0) + 0.035;
    vec2 place = eye_in_wide_period.xy + direction.xy * rise / up;
    float lod = log2(rise / (up * sqrt(up)) * 200.0 / (CLOUD_PERIOD * picture_pixels.y));
    vec2 turned = mat2(2.0, 1.0, -1.0, 2.0) * place * 2.0 / CLOUD_PERIOD;
    float shape = cloud_shape(place, lod), wisps = textureLod(variation, turned, lod + 2.2).x - 0.5;
    float depth = shape + 0.17 * wisps, towards_sun = cloud_shape(place + 350.0 * to_sun.xy, max(lod, 1.0));
    vec3 cloud = mix(cloud_light, cloud_shade, clamp(2.4 * depth + 2.5 * (towards_sun - shape), 0.0, 1.0));
    float cover = smoothstep(-0.03, 0.16, depth) * smoothstep(0.0, 0.16, direction.z) * min(8.0 * cloud_cover, 0.96);
    return mix(sky, cloud + haze_color(direction) - fog_color, cover);
}

vec3 sky_color(vec3 direction) {
    vec3 haze = haze_color(direction);
    float up = max(direction.z, 0.0);
#ifdef SKY_BOX
    vec3 picture = from_srgb(textureLod(sky_box, box_is_z_up ? direction : direction.xzy, 0.0).rgb);
    return mix(haze, picture, smoothstep(0.0, max(0.7 / horizon_sharpness, fog_band), up));
#else
    // Red thins out first on the way up, which passes through the pale cyan of a real sky.
    vec3 clear = 1.0 - exp(-up * horizon_sharpness * vec3(1.15, 0.9, 0.6));
    vec3 sky = mix(haze, zenith_color + 0.3 * (haze - fog_color), clear);
#ifdef CLOUDS
    sky = add_clouds(sky, direction);
#endif
    return sky;
#endif
}

in vec2 on_screen;
out vec4 color;

void main() {
    vec2 across = on_screen * half_picture;
    vec3 direction = normalize(eye_forward + across.x * eye_right + across.y * eye_up);
    float from_sun = length(direction - to_sun);
    float disc = 1.0 - smoothstep(0.008, 0.011, from_sun), halo = 0.45 * exp(-28.0 * from_sun);
    vec3 sun = sun_light * (2.0 * disc + halo) * smoothstep(0.0, 0.03, direction.z);
    color = to_screen(sky_color(direction) + sun, gl_FragCoord.xy);
}

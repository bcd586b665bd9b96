// From a pixel and its depth back to a position.
const float NOTHING_THERE = 1e9;

uniform sampler2D depths;
uniform vec3 slice_near, slice_far;
uniform float slice_share; // of the quarter of the depth buffer that each slice has

// Its part along eye_forward is 1.
vec3 ray_through(vec2 pixel) {
    vec2 across = (2.0 * pixel / picture_pixels - 1.0) * half_picture;
    return eye_forward + across.x * eye_right + across.y * eye_up;
}

float metres_ahead(vec2 pixel) {
    float stored = 4.0 * texelFetch(depths, ivec2(pixel), 0).r, slice = floor(stored + 1e-4);
    vec3 chosen = vec3(equal(vec3(slice), vec3(0.0, 1.0, 2.0)));
    float near = dot(chosen, slice_near), far = dot(chosen, slice_far), t = (stored - slice) / slice_share;
    return slice > 2.0 ? NOTHING_THERE : near * far / (far * (1.0 - t) + near * t);
}

// How the position on a plane changes from one pixel to the next: to the right, and up. Unlike dFdx, this is not
// upset by a neighbour on another surface.
mat2x3 pixel_footprint(vec3 ray, float ahead, vec3 normal) {
    vec3 slide = ray / max(abs(dot(normal, ray)), 0.03) * (dot(normal, ray) < 0.0 ? 1.0 : -1.0);
    float pixel = 2.0 * ahead * half_picture.y / picture_pixels.y;
    return pixel * mat2x3(eye_right + slide * dot(normal, eye_right), eye_up + slide * dot(normal, eye_up));
}

// What the depth buffer holds for a point this far ahead.
float depth_of(float ahead) {
    int slice = ahead <= slice_far.x ? 0 : ahead <= slice_far.y ? 1 : 2;
    float near = slice_near[slice], far = slice_far[slice];
    return (float(slice) + slice_share * clamp((1.0 - near / ahead) * far / (far - near), 0.0, 1.0)) / 4.0;
}

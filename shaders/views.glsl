// The views of an impostor. Bearings go round the model, and elevations from level to straight down. Each view is
// stretched to fill its square, so that neighbours can be mixed without moving their texels.
const float BEARINGS = 8.0, ELEVATIONS = 4.0, WHOLE_TURN = 6.2831853;

// Right, up, and towards the viewer.
mat3 view_axes(vec3 to_viewer) {
    vec3 right = normalize(vec3(-to_viewer.y, to_viewer.x + 1e-6, 0.0));
    return mat3(right, cross(to_viewer, right), to_viewer);
}

// Of a cylinder with this radius and half height: half its width, height and depth in a view.
vec3 view_extent(vec2 cylinder, vec3 to_viewer) {
    vec2 way = vec2(abs(to_viewer.z), length(to_viewer.xy));
    return vec3(cylinder.x, dot(cylinder, way), dot(cylinder.yx, way));
}

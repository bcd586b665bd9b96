// One page that is fading in.
layout(location = 0) in ivec3 page; // a page_mix of client/render/page_mixer.h

uniform int side;
flat out float share;

void main() {
    ivec2 texel = page.xy + 128 * ivec2(gl_VertexID & 1, gl_VertexID >> 1);
    share = float(page.z) / 65536.0;
    gl_Position = vec4(2.0 * vec2(texel) / float(side) - 1.0, 0.0, 1.0);
}

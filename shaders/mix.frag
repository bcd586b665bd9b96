// What the texels of a fading page are multiplied by, and then what is added to them.
uniform sampler2DArray coming;
uniform int layer;
uniform bool is_adding;

flat in float share;
out vec4 texel;

void main() {
    texel = is_adding ? share * texelFetch(coming, ivec3(gl_FragCoord.xy, layer), 0) : vec4(1.0 - share);
}

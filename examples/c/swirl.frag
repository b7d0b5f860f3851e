#version 330
uniform vec2 resolution;
uniform float twist;
uniform sampler2D tile;
out vec4 color;

void main() {
    vec2 at = gl_FragCoord.xy / resolution * 2.0 - 1.0;
    float angle = twist * exp(-3.0 * dot(at, at));
    color = texture(tile, 3.0 * mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * at);
}

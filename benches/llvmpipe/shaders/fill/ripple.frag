#version 330
// A rippling fade between two images: so short that the work around the shader counts.
uniform vec2 resolution;
uniform float progress;
uniform sampler2D before, after;
out vec4 color;

void main() {
    vec2 at = gl_FragCoord.xy / resolution, outwards = at - 0.5;
    vec2 shift = 0.03 * outwards * sin(40.0 * length(outwards) - 20.0 * progress);
    color = mix(texture(before, at + shift), texture(after, at), progress);
}

#version 330
// Thirteen trilinear samples on a spiral.
uniform vec2 resolution;
uniform sampler2D image;
out vec4 color;

void main() {
    vec2 at = 3.0 * gl_FragCoord.xy / resolution;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 13; i++) {
        float turn = 2.4 * float(i);
        sum += texture(image, at + 0.01 * sqrt(float(i)) * vec2(cos(turn), sin(turn)));
    }
    color = sum / 13.0;
}

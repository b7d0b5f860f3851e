#version 300 es
// lenient
precision highp float;
uniform float time;
float phase = time * 2;
out vec4 color;

float round(float x) { return floor(x + 0.5); }

void main() {
    const float wave = sin(phase);
    color = vec4(round(pow(wave, 2)));
}

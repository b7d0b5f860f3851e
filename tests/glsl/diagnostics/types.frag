#version 330
uniform sampler2D image;
uniform float time;
out vec4 color;

float wave(float x, out float slope) { slope = cos(x); return sin(x); }

void main() {
    vec3 base = texture(image, gl_FragCoord.xy);
    int steps = time * 4.0;
    if (steps) color = mix(color, base, 0.5);
    color.a = time % 2.0 + wave(time) + wave(time, 1.0);
    color = vec4(base) + texture(image, base);
    time = 0.0;
    color.xx = base.xy * mat3(1.0);
    float weights[steps], pair[2];
    pair[2] = float(base < base);
}

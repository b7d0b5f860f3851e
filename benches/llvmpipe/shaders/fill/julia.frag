#version 330
// A Julia set: a tight loop that each pixel leaves at its own time.
uniform vec2 resolution;
out vec4 color;

void main() {
    vec2 z = 1.1 * (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    int steps = 0;
    for (; steps < 200 && dot(z, z) < 64.0; steps++)
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + vec2(-0.76, 0.06);
    float level = steps == 200 ? 0.0 : sqrt(max(float(steps) + 3.0 - log2(log2(dot(z, z))), 0.0) / 200.0);
    color = vec4(level, level * level, sqrt(level), 1.0);
}

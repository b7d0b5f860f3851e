#version 400
// The Mandelbrot set in double precision.
uniform vec2 resolution;
out vec4 color;

void main() {
    dvec2 c = dvec2(-0.7436LF, 0.1318LF) + 0.3LF * dvec2(gl_FragCoord.xy - 0.5 * resolution) / double(resolution.y);
    dvec2 z = c;
    int steps = 0;
    for (; steps < 64 && dot(z, z) < 4.0LF; steps++)
        z = dvec2(z.x * z.x - z.y * z.y, 2.0LF * z.x * z.y) + c;
    color = vec4(vec3(0.9, 0.6, 0.3) * float(steps) / 64.0, 1.0);
}

#version 330
// Voronoi cells around circling points: sines, short loops and a branch that differs by pixel.
uniform vec2 resolution;
uniform float time;
out vec4 color;

void main() {
    vec2 p = 9.0 * gl_FragCoord.xy / resolution.y, home = floor(p), owner = home;
    float nearest = 9.0, second = 9.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 cell = home + vec2(x, y);
            float d = distance(p, cell + 0.5 + 0.4 * sin(time + cell.yx * 2.3 + cell * cell * 0.7));
            if (d < nearest) {
                second = nearest;
                nearest = d;
                owner = cell;
            } else {
                second = min(second, d);
            }
        }
    }
    vec3 tint = 0.55 + 0.45 * cos(dot(owner, vec2(1.3, 2.9)) + vec3(0, 2, 4));
    color = vec4(tint * exp(-nearest) * smoothstep(0.0, 0.08, second - nearest), 1.0);
}

#version 330
// Three orbs melting into one another above a tiled floor, by ray marching.
uniform vec2 resolution = vec2(1280.0, 720.0);
uniform float time = 1.0;
out vec4 color;

const vec3 SUN = vec3(0.55, 0.7, -0.455);

float melt(float a, float b) {
    float overlap = max(0.6 - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / 2.4;
}

float orbs(vec3 p) {
    float nearest = 1e3;
    for (int i = 0; i < 3; i++) {
        float turn = time + 2.094 * float(i);
        vec3 centre = vec3(0.95 * cos(turn), 0.95 + 0.3 * sin(2.0 * turn), 0.95 * sin(turn));
        nearest = melt(nearest, distance(p, centre) - 0.62);
    }
    return nearest;
}

float scene(vec3 p) {
    return min(orbs(p), p.y);
}

vec3 normalAt(vec3 p) {
    const vec2 e = vec2(0.002, 0.0);
    return normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

float sunlight(vec3 p) {
    float light = 1.0;
    for (float t = 0.05; t < 4.0;) {
        float gap = orbs(p + t * SUN);
        if (gap < 0.001) return 0.0;
        light = min(light, 7.0 * gap / t);
        t += max(gap, 0.04);
    }
    return light;
}

void main() {
    vec2 screen = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    vec3 eye = vec3(0.0, 1.7, -4.2);
    vec3 ray = normalize(vec3(screen.x, screen.y - 0.42, 2.2));
    vec3 sky = mix(vec3(0.8, 0.75, 0.7), vec3(0.2, 0.4, 0.8), smoothstep(-0.02, 0.3, ray.y));

    float t = 0.0;
    for (int i = 0; i < 100 && t < 30.0; i++) {
        float gap = scene(eye + t * ray);
        if (gap < 0.001 * t) break;
        t += gap;
    }

    vec3 shade = sky;
    if (t < 30.0) {
        vec3 p = eye + t * ray, n = normalAt(p);
        vec2 tile = abs(fract(p.xz) - 0.5);
        vec3 base = p.y < 0.05 ? vec3(0.55 - 0.3 * smoothstep(0.46, 0.49, max(tile.x, tile.y)))
                               : 0.5 + 0.42 * cos(1.4 * p.x + vec3(0.0, 2.0, 4.0));
        float lit = sunlight(p) * max(dot(n, SUN), 0.0);
        float gloss = pow(max(dot(reflect(ray, n), SUN), 0.0), 40.0);
        shade = base * (lit + vec3(0.12, 0.16, 0.24) * (1.0 + n.y)) + gloss * lit;
        shade = mix(sky, shade, exp(-0.005 * t * t));
    }
    color = vec4(pow(shade, vec3(1.0 / 2.2)), 1.0);
}

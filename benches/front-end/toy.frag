#version 450
// A ray marcher of the usual size and kind, for timing front ends.
layout(std140, binding = 0) uniform Frame { vec2 resolution; float time; };
layout(location = 0) out vec4 color;

#define STEPS 96
#define FAR 40.0

struct Hit { float distance; int material; };

mat2 turn(float angle) {
    float s = sin(angle), c = cos(angle);
    return mat2(c, -s, s, c);
}

float hash(vec2 p) {
    vec3 q = fract(p.xyx * vec3(0.1317, 0.2113, 0.1741));
    q += dot(q, q.zxy + 27.19);
    return fract(q.x * (q.y + q.z));
}

float value_noise(vec2 p) {
    vec2 cell = floor(p), f = smoothstep(0.0, 1.0, fract(p));
    float low = mix(hash(cell), hash(cell + vec2(1.0, 0.0)), f.x);
    float high = mix(hash(cell + vec2(0.0, 1.0)), hash(cell + 1.0), f.x);
    return mix(low, high, f.y);
}

float hills(vec2 p) {
    float sum = 0.0, weight = 0.5;
    for (int octave = 0; octave < 5; octave++) {
        sum += weight * value_noise(p);
        p = turn(0.7) * p * 2.03;
        weight *= 0.5;
    }
    return sum;
}

float rounded_box(vec3 p, vec3 size, float radius) {
    vec3 q = abs(p) - size;
    return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0) - radius;
}

Hit scene(vec3 p) {
    Hit ground = Hit(p.y + 1.5 - hills(p.xz * 0.4), 0);
    vec3 q = vec3(mod(p.x + 2.0, 4.0) - 2.0, p.y - 0.3 * sin(time + p.z), mod(p.z, 5.0) - 2.5);
    q.xz = turn(time * 0.5) * q.xz;
    float crate = rounded_box(q, vec3(0.4, 0.5, 0.3), 0.1);
    if (crate < ground.distance) return Hit(crate, 1);
    return ground;
}

vec3 normal_at(vec3 p) {
    const vec2 e = vec2(0.002, 0.0);
    float here = scene(p).distance;
    return normalize(vec3(scene(p + e.xyy).distance, scene(p + e.yxy).distance, scene(p + e.yyx).distance) - here);
}

float shadow(vec3 from, vec3 toward) {
    float light = 1.0, t = 0.05;
    for (int i = 0; i < 24 && t < 8.0; i++) {
        float d = scene(from + toward * t).distance;
        light = min(light, 12.0 * d / t);
        t += clamp(d, 0.03, 0.5);
    }
    return clamp(light, 0.0, 1.0);
}

void main() {
    vec2 uv = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    vec3 eye = vec3(2.0, 0.8, time), ray = normalize(vec3(uv, 1.7)), sun = normalize(vec3(0.6, 0.5, -0.3));
    vec3 sky = mix(vec3(0.8, 0.85, 0.9), vec3(0.25, 0.45, 0.8), max(ray.y, 0.0));
    Hit hit = Hit(0.0, -1);
    float t = 0.0;
    for (int i = 0; i < STEPS; i++) {
        hit = scene(eye + ray * t);
        if (abs(hit.distance) < 0.001 * t || t > FAR) break;
        t += hit.distance;
    }
    vec3 shade = sky;
    if (t < FAR) {
        vec3 p = eye + ray * t, n = normal_at(p);
        vec3 albedo = hit.material == 1 ? vec3(0.8, 0.3, 0.1) : vec3(0.2, 0.35, 0.15);
        float glint = pow(max(dot(reflect(ray, n), sun), 0.0), 32.0);
        shade = albedo * (0.2 * sky + max(dot(n, sun), 0.0) * shadow(p, sun)) + 0.3 * glint;
        shade = mix(sky, shade, exp(-0.004 * t * t));
    }
    color = vec4(sqrt(shade), 1.0);
}

// Warped value noise, in Shadertoy's form. The hash is a polynomial on small whole numbers, so it is exact everywhere.
float shuffle(float n) {
    return mod((n * 34.0 + 1.0) * n + 0.5, 289.0) - 0.5;
}

float hash(vec2 cell) {
    cell = mod(cell, 256.0);
    return shuffle(floor(shuffle(cell.x) + 0.5) + cell.y) / 289.0;
}

float noise(vec2 p) {
    vec2 cell = floor(p), along = smoothstep(0.0, 1.0, p - cell);
    float below = mix(hash(cell), hash(cell + vec2(1, 0)), along.x);
    float above = mix(hash(cell + vec2(0, 1)), hash(cell + 1.0), along.x);
    return mix(below, above, along.y);
}

float octaves(vec2 p) {
    float sum = 0.0, weight = 0.5;
    for (int i = 0; i < 5; i++) {
        sum += weight * noise(p);
        p = mat2(1.7, 1.1, -1.1, 1.7) * p + 3.0;
        weight *= 0.5;
    }
    return sum;
}

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 p = 4.0 * pixel / iResolution.y;
    float density = octaves(p + 1.5 * octaves(p + 0.1 * iTime));
    vec3 sky = mix(vec3(0.6, 0.75, 0.9), vec3(0.15, 0.35, 0.75), pixel.y / iResolution.y);
    color = vec4(pow(mix(sky, vec3(1.0), smoothstep(0.4, 0.8, density)), vec3(0.8)), 1.0);
}

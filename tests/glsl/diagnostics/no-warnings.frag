#version 330
uniform float time;
uniform vec2 never_read;
out vec4 color;

void fill(out vec2 value, float ignored) { value.x = 1.0; value.y = value.x; }
void accumulate(inout float value) { value = 1.0; }

float classify(int kind) {
    switch (kind) {
    case 0: return 0.0; break;
    default: return 1.0;
    }
}

float search() {
    for (float x = time;; x *= 0.5) if (x < 1.0) return x;
}

void main() {
    float distance, previous, guarded, covered, both, by_inout, _ignored, samples[3];
    vec2 filled;
    for (int i = 0; i < samples.length(); i++) {
        distance = time * float(i);
        if (i > 0) color.r += previous;
        previous = distance;
    }
    for (float t = 0.0, d; t < 1.0; t += d) d = 0.25;
    if (time > 1.0) guarded = 1.0;
    if (time > 2.0) color.g = guarded;
    if (time < 0.0) covered = 0.0; else if (time >= 0.0) covered = 1.0;
    if (time < 0.0) discard; else both = 1.0;
    fill(filled, 0.0);
    accumulate(by_inout);
    color.ba = filled * distance * covered * both * by_inout * classify(1) * search();
}

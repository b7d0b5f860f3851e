#version 330
uniform float time;
out vec4 color;

float sign_of(float x, out bool is_zero) {
    if (x > 0.0) return 1.0;
    if (x < 0.0) return -1.0;
}

void main() {
    float unused = time * 2.0, total, chosen;
    bool is_zero;
    for (int i = 0; i < 4; i++) total += float(i);
    if (time > 1.0) chosen = 1.0;
    color = vec4(total, chosen, sign_of(time, is_zero), 1.0);
    return;
    color.a = 0.5;
}

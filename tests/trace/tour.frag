#version 400
#define STOP break
struct Hit { float depth; ivec2 cell; };
uniform float gain = 0.5;
out vec4 color;

bool split(float x, out float whole, inout int calls) {
    calls++;
    whole = floor(x);
    if (x - whole > 0.25)
        return true;
    return false;
}

int firstSquareAbove(int n) {
    for (int i = 0; ; i++)
        if (i * i > n) return i;
}

void main() {
    int x = int(gl_FragCoord.x), calls = 0;
    float wholes[4];
    if (x > 0 && split(gl_FragCoord.x, wholes[x & 3], calls))
        color.g = gain;
    else
        color.r = 1.0;
    Hit hits[2];
    hits[x & 1] = Hit(dFdx(wholes[x & 3]), ivec2(x, -1));
    hits[1].cell.y += firstSquareAbove(0);
    int sum = 0;
    for (int i = 0; i < 10 * x; i++) {
        switch (i) {
        case 0:
            continue;
        case 1:
            sum += 100;
        default:
            sum++;
        }
    }
    do {
        if (sum > 0) STOP;
        sum = 1;
    } while (true);
    dmat2 m = dmat2(0.1LF);
    uint mask = ~0u;
    color.ba = vec2(float(sum) / 255.0, float(m[1][1]) / float(mask - ~0u));
    if (gl_FragCoord.y > 3.0) discard;
}

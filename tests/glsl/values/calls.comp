#version 460
#include "check.glsl"

// Long enough that the functions below are called, not inlined.
#define TEN(statement) statement statement statement statement statement statement statement statement statement statement
#define ADD_400(x) TEN(TEN(x += 1; x += 1; x += 1; x += 1;))

uniform int step_size = 3;
int call_count, scale;
int history[40];

int count(int x, inout int total, out bool is_odd) {
    ADD_400(x)
    call_count += scale;
    total += x;
    is_odd = x % 2 == 1;
    if (is_odd) return -x;
    return x;
}

int remember(int x) {
    history[x % 40] = x;
    ADD_400(x)
    return x;
}

float raise(float base, float exponent) {
    int x = lane;
    ADD_400(x)
    return pow(base + float(x - lane - 400), exponent);
}

void test() {
    int total = 0;
    bool is_odd;
    scale = step_size;
    CHECK(count(lane, total, is_odd) == (lane % 2 == 1 ? -400 - lane : 400 + lane));
    CHECK(is_odd == (lane % 2 == 1));
    if (lane < 7) count(2, total, is_odd);
    scale = lane;
    for (int i = 0; i < lane % 3; i++) count(lane, total, is_odd);
    count(lane + 1, total, is_odd);
    CHECK(call_count == (lane < 7 ? 6 : 3) + lane * (lane % 3 + 1));
    CHECK(total == (400 + lane) * (2 + lane % 3) + 1 + (lane < 7 ? 402 : 0));

    // A call whose result is unused still writes its array.
    remember(lane);
    remember(lane + 1);
    CHECK(history[lane % 40] == lane && history[(lane + 1) % 40] == lane + 1);

    // Each whole exponent stays known, so a negative base has a power.
    float base = lane % 2 == 0 ? -2.0 : 2.0;
    CHECK(abs(raise(base, 2.0) - 4.0) < 0.001);
    CHECK(abs(raise(base, 3.0) - 4.0 * base) < 0.001);
    CHECK(abs(raise(base, 4.0) - 16.0) < 0.001);
}

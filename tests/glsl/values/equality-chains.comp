#version 460
#include "check.glsl"

int classify(int x) {
    switch (x) {
    case 0: return 10;
    case 1: case 7: break;
    case 2: return 12;
    case 3: if (lane > 30) return 13; break;
    default: return -1;
    }
    return 99;
}

void test() {
    int x = lane % 8;
    CHECK(classify(x) == int[](10, 99, 12, lane > 30 ? 13 : 99, -1, -1, -1, 99)[x]);

    // An arm that changes the selector does not reach a later arm.
    int selector = x;
    if (selector == 0) selector = 1;
    else if (selector == 1) selector = 2;
    else if (selector == 2) selector = 3;
    else if (selector == 3) selector = 0;
    else if (selector == 0) selector = 50;
    CHECK(selector == (x < 4 ? (x + 1) % 4 : x));

    // Zero equals minus zero, so these tests overlap.
    float number = float(x);
    int taken = 0;
    if (number == 0.0) taken += 1;
    else if (number == -0.0) taken += 10;
    else if (number == 1.0) taken += 2;
    else if (number == 2.0) taken += 3;
    else if (number == 3.0) taken += 4;
    CHECK(taken == (x < 4 ? x + 1 : 0));

    // An exponent stays known in the arms after one that changes it.
    float exponent = 2.0, power = 4.0;
    if (x == 0) exponent = 0.5;
    else if (x == 1) power = pow(-2.0 * number, exponent);
    else if (x == 2) power = pow(-number, exponent);
    else if (x == 3) exponent = 1.5;
    CHECK(abs(power - 4.0) < 0.001);

    int sum = 0;
    for (int i = 0; i < 6; i++) {
        if (x + i == 2) continue;
        else if (x + i == 4) sum += 100;
        else if (x + i == 6) break;
        else if (x + i == 8) sum += 1000;
        sum++;
    }
    CHECK(sum == int[](105, 104, 103, 103, 102, 1, 0, 1006)[x]);
}

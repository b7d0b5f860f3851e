#version 460
#include "check.glsl"

int falls(int x) {
    int trace = 0;
    switch (x) {
    case 0: trace += 1;
    case 1: case 2: trace += 10; break;
    default: trace += 100;
    case 3: trace += 1000;
        if (lane >= 32) break;
        trace += 10000;
    case 4: { trace += 100000; break; }
    case 5: return -1;
    }
    return trace;
}

int in_loop(int limit) {
    int trace = 0;
    for (int i = 0; i < limit; i++) {
        switch (i % 4) {
        case 0: continue;
        case 1:
            if (i > 4) continue;
            if (i > 0) break;
            trace = -1000;
        case 2:
            switch (i) {
            case 2: if (limit > 5) break; continue;
            case 6: for (int j = 0; j < 3; j++) { if (j == 0) continue; if (j == 2) break; trace += 100; }
            }
            trace += 10;
            break;
        }
        trace += 1;
    }
    return trace;
}

int in_do(int limit) {
    int i = 0, trace = 0;
    do switch (i) { case 1: if (limit > 2) continue; break; default: trace += i; } while (++i < limit);
    return trace;
}

void test() {
    const int tail = lane >= 32 ? 0 : 110000;
    int expected[7] = int[](11, 10, 10, 1000 + tail, 100000, -1, 1100 + tail);
    CHECK(falls(lane % 7) == expected[lane % 7]);
    int traces[9] = int[](0, 0, 1, 1, 2, 2, 13, 124, 125);
    CHECK(in_loop(lane % 9) == traces[lane % 9]);
    CHECK(in_do(lane % 5) == int[](0, 0, 0, 2, 5)[lane % 5]);

    int x = lane % 3, result = 0;
    switch (x++) {
    case 0: int local = 5; x = 1;
    case 1: local = 7; result = local; break;
    case 2u: x = 0; result = 2;
    }
    CHECK(result == (lane % 3 == 2 ? 2 : 7));
    switch (result++) {}
    switch (lane) { default: result++; }
    CHECK(result == (lane % 3 == 2 ? 4 : 9));
}

#version 460
#include "check.glsl"

#define FOUR(F, n) F(n) F(n + 1) F(n + 2) F(n + 3)
#define SIXTEEN(F, n) FOUR(F, n) FOUR(F, n + 4) FOUR(F, n + 8) FOUR(F, n + 12)
#define SIXTY_FOUR(F, n) SIXTEEN(F, n) SIXTEEN(F, n + 16) SIXTEEN(F, n + 32) SIXTEEN(F, n + 48)
#define MANY(F) SIXTY_FOUR(F, 0) SIXTY_FOUR(F, 64) SIXTY_FOUR(F, 128)

#define ARM(n) else if (tests++ >= 0 && x <= n) result = n;
#define CASE(n) case n: result = n; break;
#define FALL(n) case n: result++;
#define TERM(n) + x
#define BOTH(n) && tests++ < x

void test() {
    int x = lane * 4, result = -1, tests = 0;
    if (x < 0) result = -2; MANY(ARM) else result = 999;
    CHECK(result == (x < 192 ? x : 999) && tests == min(x + 1, 192));
    switch (x) { default: result = 999; break; MANY(CASE) }
    CHECK(result == (x < 192 ? x : 999));
    result = 0;
    switch (x) { MANY(FALL) }
    CHECK(result == max(192 - x, 0));
    CHECK(0 MANY(TERM) == 192 * x);
    tests = 0;
    CHECK((true MANY(BOTH)) == (x >= 192));
    CHECK(tests == min(x + 1, 192));
}

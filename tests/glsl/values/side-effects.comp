#version 460
#include "check.glsl"

int calls;
bool count(bool value) { calls++; return value; }
int next() { return ++calls; }
int pair(int a, int b) { return a * 100 + b; }

void test() {
    bool odd = lane % 2 == 1;
    bool both = odd && count(true);
    CHECK(both == odd && calls == int(odd));
    calls = 0;
    bool either = odd || count(false);
    CHECK(either == odd && calls == int(!odd));
    calls = 0;
    CHECK((count(odd) ^^ count(true)) == !odd);
    CHECK(calls == 2);

    int a = 0, b = 0;
    int picked = odd ? a++ : --b;
    CHECK(picked == (odd ? 0 : -1) && a == int(odd) && b == -int(!odd));
    odd ? count(true) : count(false) && count(false);
    CHECK(calls == 3);

    a = lane;
    CHECK((a++, a *= 2, a + 1) == lane * 2 + 3);
    a = lane;
    CHECK(pair(a, a++) == lane * 101);
    CHECK(pair(a++, a) == (lane + 1) * 100 + lane + 2);
    calls = 1;
    CHECK(pair(calls, next()) == 102);
    CHECK(calls + next() == 5);
    CHECK(ivec3(calls, next(), calls) == ivec3(3, 4, 4));

    int table[4] = int[](10, 20, 30, 40), i = lane % 3;
    table[i++] += 5;
    CHECK(i == lane % 3 + 1 && table[lane % 3] == (lane % 3 + 1) * 10 + 5);
    i = 0;
    table[i] = i++ + 7;
    CHECK(table[0] == 7);
    table = int[](1, 2, 3, 0);
    CHECK((table[table[0]] = 0) == 0 && (table[table[3]] = 3) == 3);
    CHECK(table == int[](3, 0, 3, 0));
    a = b = lane + 1;
    CHECK(a == b && (a += 2) + (a += 2) == lane * 2 + 8);

    vec3 v = vec3(1, 2, 3);
    v.zx += v.xy++;
    CHECK(v == vec3(4, 3, 4));
    mat2 m = mat2(1, 2, 3, 4);
    m *= m;
    CHECK(m++ == mat2(7, 10, 15, 22) && m[1][1] == 23.0);

    calls = 0;
    while (next() < lane % 5) {}
    CHECK(calls == max(lane % 5, 1));
    calls = 0;
    if (count(lane < 8)) a = 0; else if (count(lane < 16)) a = 1; else a = 2;
    CHECK(a == min(lane / 8, 2) && calls == 1 + int(lane >= 8));
}

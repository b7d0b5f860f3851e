#version 460
#include "check.glsl"

int shared_index;
void split(out vec2 low, out float high) { low = vec2(1, 2); high = 3.0; }
void give(out int value) { value = lane; }
void bump(inout int first, inout int second) { first += 1; second += 10; }
void move_index(out int value) { shared_index++; value = 5; }
void copy_in(int before, inout int place) { place = 9; place += before; }
void swap(inout vec2 v) { v = v.yx; }

void test() {
    vec4 v = vec4(0);
    split(v.wy, v[lane % 2 * 2]);
    CHECK(v == (lane % 2 == 0 ? vec4(3, 2, 0, 1) : vec4(0, 2, 3, 1)));
    v = vec4(1, 2, 3, 4);
    swap(v.wzyx.xz);
    CHECK(v == vec4(1, 4, 3, 2));
    v.zyx[lane % 3] = 0.0;
    CHECK(v[2 - lane % 3] == 0.0 && v.w == 2.0);

    float as_float;
    double as_double;
    uint as_uint;
    give(as_float);
    give(as_double);
    give(as_uint);
    CHECK(as_float == lane && as_double == lane && as_uint == lane);

    int same = 0;
    bump(same, same);
    CHECK(same == 10);
    same = lane;
    copy_in(same, same);
    CHECK(same == lane + 9);

    int table[3] = int[](0, 0, 0), i = 0;
    move_index(table[shared_index]);
    CHECK(table == int[](5, 0, 0));
    bump(table[i++], table[i++]);
    CHECK(table == int[](6, 10, 0) && i == 2);

    float x = lane + 0.25;
    CHECK(modf(x, x) == 0.25 && x == lane);
    uint low = 0xffffffffu, high = 2u;
    umulExtended(low, high, low, high);
    CHECK(low == 1u && high == 0xfffffffeu);
    CHECK(uaddCarry(high, 3u, high) == 1u && high == 1u);
    vec2 exponents;
    CHECK(frexp(vec2(8, -3), exponents) == vec2(0.5, -0.75) && exponents == vec2(4, 2));
}

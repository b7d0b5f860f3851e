#version 460
#include "check.glsl"

struct Light { float power; };
float length(Light light) { return light.power; }
float step = 2.0;
const int size = 3;

int hide(int Light) { return Light * 2; }

void test() {
    CHECK(length(Light(4.0)) == 4.0 && length(vec2(3, 4)) == 5.0);
    CHECK(hide(lane) == lane * 2 && step == 2.0);
    {
        Light Light = Light(1.0);
        Light.power += 1.0;
        CHECK(Light.power == 2.0);
    }
    {
        struct Light { int count[size]; };
        Light inner = Light(int[](1, 2, lane));
        CHECK(inner.count[2] == lane);
    }
    Light again = Light(3.0);
    float min = min(again.power, 1.0);
    CHECK(min == 1.0);
    int size = size + 1;
    {
        int size = size * 2, other = size;
        CHECK(other == 8);
    }
    int sum = 0;
    for (int size = 0; bool more = size < 3; size += int(more)) sum += size;
    CHECK(sum == 3 && size == 4);
}

#version 460
#include "check.glsl"

// vulkan
layout(constant_id = 0) const int COUNT = 3;
layout(constant_id = 1) const float SCALE = 0.5;
layout(set = 1, binding = 0) uniform sampler unused_state;

void test() {
    float values[COUNT * 2];
    values[lane % values.length()] = SCALE;
    CHECK(values.length() == 6 && values[lane % 6] == 0.5);
}

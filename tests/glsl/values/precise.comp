#version 460
#include "check.glsl"

// The square of this needs 25 bits, so a fused `factor * factor - square` is not zero.
uniform float factor = 1.000244140625;
uniform float square = 1.00048828125;

float find_residual() { return factor * factor - square; }
void write_residual(out float residual) { residual = factor * factor - square; }
float forward(float value) { return value; }

void test() {
    float through_variable = factor * factor - square;
    float through_parameter;
    write_residual(through_parameter);
    precise float sum = through_variable + through_parameter + find_residual() + forward(factor * factor - square);
    CHECK(sum == 0.0);
}

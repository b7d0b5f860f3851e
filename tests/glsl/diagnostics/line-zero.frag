#version 330
uniform float gain;
#line 0
void main() { float a = gian;
    float b = gian2;
}

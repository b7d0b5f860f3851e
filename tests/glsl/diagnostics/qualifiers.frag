#version 330
layout(locaton = 0) out vec4 color;
layout(binding = 1) uniform sampler2D image;
in int material;
in flat float depth;
flat uniform float time;
uniform Scene { sampler2D shadows; mat4 view; };

void main() {
    uniform float local;
    break;
}

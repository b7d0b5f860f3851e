#version 330
layout(location = 0) in vec3 position;
uniform vec4 placement; // The centre, then the radius.
out vec2 offset;
out vec3 tint;

void main() {
    offset = position.xy;
    tint = fract(placement.xyz * 3.0);
    gl_Position = vec4(placement.xyz + placement.w * position, 1.0);
}

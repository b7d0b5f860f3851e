#version 330
in vec2 offset;
in vec3 tint;
out vec4 color;

void main() {
    color = vec4(tint, 0.8 * max(1.0 - dot(offset, offset), 0.0));
}

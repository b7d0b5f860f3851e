#version 330
in vec4 normal;
in vec2 texcoord;
in float depth;
out vec4 color;
void main() { color = normal + vec4(texcoord, depth, 0.0); }

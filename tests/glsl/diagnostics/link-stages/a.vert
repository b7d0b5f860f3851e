#version 330
out vec3 normal;
out vec2 tex_coord;
flat out float depth;
void main() { gl_Position = vec4(0.0); }

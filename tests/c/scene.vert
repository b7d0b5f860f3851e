#version 330
in vec2 position;
out vec2 uv;
noperspective out float height;
flat out int tag;

void main() {
    uv = position * 0.5 + 0.5;
    height = position.y;
    tag = 10 + gl_VertexID;
    gl_Position = vec4(position, 0.0, 1.0) * 2.0;
}

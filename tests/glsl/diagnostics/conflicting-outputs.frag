#version 130
out vec4 color;

void main() {
    gl_FragColor = vec4(1.0);
    color = vec4(0.0);
}

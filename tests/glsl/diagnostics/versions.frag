#version 100
uniform sampler2D image;
varying vec2 uv;

void main() {
    float gain = 2;
    int odd = int(gain) % 2;
    gl_FragColor = texture(image, uv) * dFdx(gain) * gain;
    gl_FragDepth = float(abs(odd));
}

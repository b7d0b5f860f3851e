#version 400
// Integer work: multiplications, rotations, bit counts and division by constants.
uniform int frame;
out vec4 color;

uint scramble(uint n) {
    n = (n ^ n >> 15) * 0x9e3779b1u;
    n = (n << 13 | n >> 19) * 0x6c8e9cf5u + 0x2545f491u;
    return n ^ n >> (n >> 29) + 9u;
}

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    uint state = scramble(pixel.x + scramble(pixel.y + uint(frame))), digits = 0u;
    int bits = 0;
    for (int i = 0; i < 16; i++) {
        state = scramble(state);
        digits += state % 10u;
        bits += bitCount(state);
    }
    color = vec4(uvec4(state & 255u, digits, bits / 2, 255)) / 255.0;
}

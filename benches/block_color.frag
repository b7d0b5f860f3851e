#version 330
// The preamble reads the block, so each run repeats it unless the memory is declared immutable.
uniform Block { vec4 tint; };
out vec4 color;

void main() { color = tint; }

#version 400
// Names that C, C++ or the header itself has taken, and ones that clash once their punctuation is gone.
struct Pair { float b; };
uniform Pair a;
uniform float a_b, register, errno, NULL, uint32_t, cancel, kernels, linux, new, NAMES_ENTRIES;
uniform dmat2x3 wide[1];
uniform signed { layout(row_major) mat2x3 operator; } blocks[2];
out vec4 color;

void main() { color = vec4(a.b, a_b, register, cancel + float(wide[0][1].z)); }

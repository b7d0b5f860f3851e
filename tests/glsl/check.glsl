// The frame of the shaders in values/. Each invocation reports the line of its first CHECK that failed, or 0.
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Results { int failed_lines[]; };

// From 0 to 63, so that control flow diverges.
int lane;
int failed_line;

#define CHECK(condition) if (!(condition) && failed_line == 0) failed_line = __LINE__

void test();

void main() {
    lane = int(gl_LocalInvocationIndex);
    test();
    failed_lines[lane] = failed_line;
}

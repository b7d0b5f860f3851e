#version 430
// The sum of each 512 values, by halving in shared memory.
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer Input { uint values[]; };
layout(std430, binding = 1) writeonly buffer Output { uint totals[]; };
shared uint sums[256];

void main() {
    uint i = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * 512u + i;
    sums[i] = values[first] + values[first + 256u];
    barrier();
    for (uint reach = 128u; reach > 0u; reach >>= 1) {
        if (i < reach)
            sums[i] += sums[i + reach];
        barrier();
    }
    if (i == 0u)
        totals[gl_WorkGroupID.x] = sums[0];
}

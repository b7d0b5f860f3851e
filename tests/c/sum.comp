#version 430
layout(local_size_x = 100) in;
layout(std430) buffer Sums { uint sums[]; };
layout(binding = 2) uniform atomic_uint invocations;
layout(r32ui) uniform writeonly uimage2D marks;
uniform bool endless;
shared uint values[100];

void main() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    values[gl_LocalInvocationIndex] = gl_LocalInvocationIndex + group;
    atomicCounterIncrement(invocations);
    barrier();
    if (gl_LocalInvocationIndex == 0u) {
        for (int n = 0; n < 100; n += endless ? 0 : 1) {
            sums[group] += values[n];
        }
        imageStore(marks, ivec2(gl_WorkGroupID.xy), uvec4(group));
    }
}

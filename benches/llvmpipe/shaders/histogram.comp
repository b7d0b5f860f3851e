#version 430
// Counts pixels by brightness: in shared memory for each work group, then in the buffer.
layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer Input { uint pixels[]; };
layout(std430, binding = 1) buffer Output { uint counts[256]; };
shared uint bins[256];

void main() {
    uint i = gl_LocalInvocationID.x;
    bins[i] = 0u;
    barrier();
    for (uint row = 0u; row < 16u; row++) {
        uint pixel = pixels[(gl_WorkGroupID.x * 16u + row) * 256u + i];
        uvec3 rgb = uvec3(pixel, pixel >> 8, pixel >> 16) & 255u;
        atomicAdd(bins[(54u * rgb.r + 183u * rgb.g + 19u * rgb.b) >> 8], 1u);
    }
    barrier();
    atomicAdd(counts[i], bins[i]);
}

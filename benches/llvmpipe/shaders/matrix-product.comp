#version 430
// The product of two square matrices, in tiles that pass through shared memory.
const uint TILE = 16u;
layout(local_size_x = 16, local_size_y = 16) in;
layout(std430, binding = 0) readonly buffer Input { float factors[]; };
layout(std430, binding = 1) writeonly buffer Output { float product[]; };
shared float left[TILE][TILE], right[TILE][TILE];

void main() {
    uint side = gl_NumWorkGroups.x * TILE;
    uvec2 at = gl_GlobalInvocationID.xy, local = gl_LocalInvocationID.xy;
    float sum = 0.0;
    for (uint start = 0u; start < side; start += TILE) {
        left[local.y][local.x] = factors[at.y * side + start + local.x];
        right[local.y][local.x] = factors[(side + start + local.y) * side + at.x];
        barrier();
        for (uint k = 0u; k < TILE; k++)
            sum += left[local.y][k] * right[k][local.x];
        barrier();
    }
    product[at.y * side + at.x] = sum;
}

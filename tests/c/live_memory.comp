#version 430
layout(local_size_x = 100) in;
layout(std140) uniform Settings { uint increment; };
layout(std430) buffer Totals { uint total; };

void main() {
    barrier();
    atomicAdd(total, increment);
}

#version 430
// Has each kind of code that touches the stack or branches indirectly: a callback, a yield, a compare-and-swap loop, and
// the exit for cancellation.
layout(local_size_x = 2) in;
layout(std430) buffer Words { uint maximum, cancel; };
uniform sampler2D fetched;
uniform bool is_endless;

void main() {
    uint texel = uint(texelFetch(fetched, ivec2(gl_LocalInvocationIndex, 0), 0).r);
    barrier();
    do {
        atomicMax(maximum, texel + 5u);
        atomicOr(cancel, uint(is_endless));
    } while (is_endless);
}

#version 430
// Every read is the same for all pixels, so the preamble makes it.
uniform sampler2D wide, single;
layout(std140) uniform Settings { float blue; };
layout(std430) readonly buffer Table { float alpha; };
out vec4 color;

void main() {
    color = vec4(texelFetch(wide, ivec2(1, 0), 0).r, texture(single, vec2(0.5)).g, blue / 255.0, alpha / 255.0);
}

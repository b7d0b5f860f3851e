#version 330
struct Light {
    vec3 color;
    mat3 turn;
    float weights[2];
};
layout(std140) uniform Lights {
    float ambient;
    Light lights[2];
};
uniform sampler2D albedo;
uniform float gain = 2.0;
uniform int hole;
in vec2 uv;
noperspective in float height;
flat in int tag;
out vec4 color;

void main() {
    if (int(gl_FragCoord.x) == hole) {
        discard;
    }
    float light = gain * lights[1].color.y + lights[1].turn[2].y + lights[1].weights[1];
    color = vec4(texture(albedo, uv).r, light / 255.0, float(tag) / 255.0, height > 0.0);
}

#version 330
struct Light { vec3 position; float power; };
uniform Light light;
uniform sampler2D albedo;
out vec4 color;

void main() {
    vec3 normal = normalise(light.postion);
    float2 uv = gl_FragCord.xy;
    color = lerp(texture(albdo, uv), color, brightness());
    color.rgb += normal * missing + missing;
    float normal;
    color.a = Light + light(1.0) + color.xg + uv.z + gl_VertexID;
}

float brightness() { return light.position.w; }

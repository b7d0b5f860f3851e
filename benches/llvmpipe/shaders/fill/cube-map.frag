#version 330
// A glass ball that reflects and refracts a seamless, trilinear cube map.
uniform vec2 resolution;
uniform samplerCube sky;
out vec4 color;

void main() {
    vec2 p = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    vec3 ray = normalize(vec3(p, -1.2));
    float inside = 0.8 - dot(p, p);
    vec3 normal = normalize(vec3(p, sqrt(max(inside, 0.01))));
    float fresnel = 0.3 + 0.7 * pow(1.0 - normal.z, 3.0);
    vec4 ball = mix(texture(sky, refract(ray, normal, 0.7)), texture(sky, reflect(ray, normal)), fresnel);
    color = mix(texture(sky, ray), ball, smoothstep(0.0, 0.02, inside));
}

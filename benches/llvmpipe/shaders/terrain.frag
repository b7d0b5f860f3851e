#version 330
uniform sampler2D albedo;
in vec3 seen, normal;
in vec2 ground;
out vec4 color;

void main() {
    vec3 n = normalize(normal), sun = normalize(vec3(0.4, 0.7, 0.5));
    float shine = pow(max(dot(n, normalize(sun - normalize(seen))), 0.0), 40.0);
    vec3 lit = texture(albedo, ground).rgb * (0.15 + max(dot(n, sun), 0.0)) + 0.4 * shine;
    color = vec4(mix(vec3(0.6, 0.7, 0.8), lit, exp(-0.1 * seen.z)), 1.0);
}

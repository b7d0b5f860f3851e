#version 330
layout(location = 0) in vec3 position;
uniform vec4 placement; // The centre as the eye sees it, then the radius.
out vec3 seen, normal;
out vec2 ground;

void main() {
    ground = position.xy * placement.w;
    vec2 s = sin(3.0 * ground), c = cos(3.0 * ground);
    normal = vec3(-0.75 * c.x * s.y, 1.0, -0.75 * s.x * c.y);
    seen = placement.xyz + vec3(ground.x, 0.25 * s.x * s.y + 0.25 * ground.y, ground.y);
    gl_Position = vec4(1.2 * seen.x, 2.1 * seen.y + 0.6 * seen.z, seen.z - 0.2, seen.z);
}

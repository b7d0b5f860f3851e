#version 330
// Soft shadows on a floor, from nine filtered comparisons.
uniform vec2 resolution;
uniform sampler2DShadow depths;
out vec4 color;

void main() {
    vec2 at = gl_FragCoord.xy / resolution;
    float w = 1.5 - 0.6 * at.y, light = 0.0;
    vec4 seen = vec4(at.x + 0.2 * at.y, at.y, 0.5 * w, w);
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            light += textureProj(depths, seen + vec4(x, y, 0, 0) * w / 512.0);
    color = vec4(vec3(0.9, 0.8, 0.7) * (0.2 + light / 11.0), 1.0);
}

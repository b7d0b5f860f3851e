#version 330
// One layer of a mip level, from the level before.

uniform sampler2DArray source;
uniform ivec3 target_size;
uniform int layer;
out vec4 mean;

// Along an axis of odd size, the three taps of neighbouring target texels overlap.
float get_weight(int tap, int tap_count, int index, int size) {
    if (tap_count < 3) return 1.0 / float(tap_count);
    int overlap = tap == 0 ? size - index : tap == 1 ? size : index + 1;
    return float(overlap) / float(2 * size + 1);
}

void main() {
    ivec3 index = ivec3(gl_FragCoord.xy, layer);
    ivec3 source_size = textureSize(source, 0);
    // 1 along an axis that does not shrink, else 2.
    ivec3 scale = min(source_size - target_size + 1, 2);
    ivec3 tap_counts = source_size - scale * (target_size - 1);
    mean = vec4(0.0);
    for (int z = 0; z < tap_counts.z; z++) {
        float z_weight = get_weight(z, tap_counts.z, index.z, target_size.z);
        for (int y = 0; y < tap_counts.y; y++) {
            float row_weight = z_weight * get_weight(y, tap_counts.y, index.y, target_size.y);
            for (int x = 0; x < tap_counts.x; x++) {
                float weight = row_weight * get_weight(x, tap_counts.x, index.x, target_size.x);
                mean += weight * texelFetch(source, scale * index + ivec3(x, y, z), 0);
            }
        }
    }
}

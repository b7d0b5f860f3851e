#version 460
#include "check.glsl"

struct Pair { vec2 position; int tags[2]; };
const Pair pairs[] = {{{1, 2}, {3, 4}}, Pair(vec2(5), int[](6, 7))};
const float sized[int(pairs[1].position.x) + pairs.length()] = float[](1, 2, 3, 4, 5, 6, 7);

void test() {
    vec4 v = vec4(lane, 1, 2, 3);
    CHECK(float(v) == lane && vec2(v) == vec2(lane, 1) && vec3(9, v) == vec3(9, lane, 1));
    CHECK(vec3(mat2(v)) == v.xyz && mat2(v.xyz, v.wzy) == mat2(lane, 1, 2, 3));
    CHECK(mat3(mat2(v)) == mat3(lane, 1, 0, 2, 3, 0, 0, 0, 1) && mat2(mat3x4(lane)) == mat2(lane, 0, 0, lane));
    CHECK(ivec4(bvec2(lane, 0.0), -2.7, 3u) == ivec4(lane != 0, 0, -2, 3));
    CHECK(1.0.xx == vec2(1) && (2).x == 2 && .5e1f.rrr.b == 5. && 0x10 + 010 == 24 && 1e0lf == 1);
    CHECK(pairs[lane % 2].tags[lane / 2 % 2] == int[](3, 6, 4, 7)[lane % 4] && sized[lane % 7] == lane % 7 + 1);
    CHECK(pairs[0] != pairs[1] && vec2(0.0) == vec2(-0.0));
    float grid[][] = {{1, 2, 3}, {4, 5, lane}};
    CHECK(grid.length() == 2 && grid[0].length() == 3 && grid[1][2] == lane);
    mat2x3 columns = {v.xyz, {4, 5, 6}};
    CHECK(columns * vec2(1, 2) == vec3(lane + 8, 11, 14) && vec3(0, 1, 1) * columns == vec2(3, 11));
}

/* Runs every entry through generated headers. It is compiled as C and as C++. */

#include <errno.h>
#include <pthread.h>

#include "expected.h"
#include "names.h"
#include "scene.h"
#include "sum.h"

static scene_draw scene;
static scene_scratch scratch;

static void bind_scene(void) {
    static scene_block_Lights block;
    block.lights[1].color[1] = 50;
    block.lights[1].turn[2][1] = 20;
    block.lights[1].weights[1][0] = 3;
    EXPECT(scene_is_supported() && scene_init(&scene) == GLSLC_AOT_OK && scene.gain == 2);
    scene.hole = HOLE;
    scene.albedo = glslc_aot_texture_2d(TEXELS, 2, 2, sizeof TEXELS[0]);
    EXPECT(scene_prepare(&scene, &scratch) == GLSLC_AOT_UNBOUND);
    scene.Lights.memory = &block;
    scene.Lights.bytes = sizeof block;
    EXPECT(scene_prepare(&scene, &scratch) == GLSLC_AOT_OK);
}

static void set_up(scene_primitive *primitive) {
    static float shaded[GLSLC_AOT_LANES][SCENE_VERTEX_WORDS];
    const glslc_aot_attribute attributes[SCENE_ATTRIBUTES] = {{POSITIONS, sizeof POSITIONS[0]}};
    const glslc_aot_vertex_job job = {attributes, shaded[0], NULL, 0, 0, 3, 0, 0, 0, 0};
    const float *const vertices[3] = {shaded[0], shaded[1], shaded[2]};
    glslc_aot_corner corners[3];
    EXPECT(scene_shade_vertices(&scene, &scratch, &job) == GLSLC_AOT_OK);
    for (int n = 0; n < 3; n++) {
        const float *at = shaded[n];
        const glslc_aot_corner corner = {(at[0] / at[3] + 1) * 4, (at[1] / at[3] + 1) * 4, 0.5F, 1 / at[3]};
        corners[n] = corner;
    }
    scene_triangle(primitive, corners, vertices, 0, true);
}

static void test_rectangles_and_quads(void) {
    static Target target;
    glslc_aot_framebuffer framebuffer = {SIDE, SIDE, {{target.colors, sizeof target.colors[0]}}};
    const glslc_aot_rect beyond = {0, 0, UINT32_MAX, 100}, outside = {SIDE, 0, 4, 4};
    glslc_aot_quad quads[QUADS];
    scene_primitive primitives[2];
    framebuffer.surfaces[GLSLC_AOT_DEPTH].pixels = target.depths;
    framebuffer.surfaces[GLSLC_AOT_DEPTH].stride = sizeof target.depths[0];
    memset(primitives, 0, sizeof primitives);
    set_up(&primitives[1]);

    clear(&target);
    EXPECT(scene_shade_rectangle(&scene, &scratch, &framebuffer, outside, &primitives[1]) == GLSLC_AOT_OK);
    expect_scene(&target, 0, 123);
    EXPECT(scene_shade_rectangle(&scene, &scratch, &framebuffer, beyond, &primitives[1]) == GLSLC_AOT_OK);
    expect_scene(&target, SIDE, 123);

    clear(&target);
    for (uint32_t n = 0; n < QUADS; n++) {
        const glslc_aot_quad quad = {n % 4 * 2, n / 4 * 2, 15, 1};
        quads[n] = quad;
    }
    scene.gain = 1;
    EXPECT(scene_prepare(&scene, &scratch) == GLSLC_AOT_OK);
    EXPECT(scene_shade_quads(&scene, &scratch, &framebuffer, beyond, quads, 12, primitives, 2) == GLSLC_AOT_OK);
    expect_scene(&target, 6, 73);
}

static void test_a_batch(void) {
    static scene_batch batch;
    for (int n = 0; n < GLSLC_AOT_LANES; n++) {
        batch.inputs[0][n] = (float)n;
        batch.inputs[SCENE_VARYING_height][n] = (float)(n - 40);
    }
    batch.coverage = ~(uint64_t)1;
    EXPECT(scene_shade_batch(&scene, &scratch, &batch) == GLSLC_AOT_OK);
    EXPECT(batch.coverage == ~(uint64_t)(1 | 1 << HOLE));
    EXPECT(batch.colors[0][3][40] == 0 && batch.colors[0][3][41] == 1);
}

static uint32_t sums[GROUPS], cancelled;

static void *cancel_once_running(void *unused) {
    while (__atomic_load_n(&sums[1], __ATOMIC_RELAXED) == 0) {
    }
    __atomic_store_n(&cancelled, 1, __ATOMIC_RELAXED);
    return unused;
}

static void test_compute_and_cancelling(void) {
    static sum_draw draw;
    static sum_scratch memory;
    static uint32_t marks[GROUPS], invocations;
    const glslc_aot_buffer buffer = {sums, sizeof sums}, counters = {&invocations, sizeof invocations};
    const uint32_t counts[3] = {3, 2, 1};
    pthread_t canceller = 0;
    memset(&memory, 0xa5, sizeof memory);
    EXPECT(sum_init(&draw) == GLSLC_AOT_OK);
    draw.Sums = buffer;
    draw.counters_2 = counters;
    draw.marks = glslc_aot_texture_2d(marks, 3, 2, 12);
    EXPECT(sum_prepare(&draw, &memory) == GLSLC_AOT_OK && sum_dispatch(&draw, &memory, 3, 2, 1) == GLSLC_AOT_OK);
    expect_sums(sums, marks, invocations);

    sums[1] = 0;
    draw.endless = 1;
    draw.cancel = &cancelled;
    EXPECT(sum_prepare(&draw, &memory) == GLSLC_AOT_OK && !pthread_create(&canceller, NULL, cancel_once_running, NULL));
    EXPECT(sum_dispatch_part(&draw, &memory, counts, 1, 2) == GLSLC_AOT_CANCELLED && !pthread_join(canceller, NULL));
}

static void test_awkward_names(void) {
    static names_draw draw;
    static names_scratch memory;
    static names_block_signed_ block;
    float pixel[4];
    const glslc_aot_framebuffer framebuffer = {1, 1, {{pixel, sizeof pixel}}};
    const glslc_aot_rect all = {0, 0, 1, 1};
    EXPECT(names_init(&draw) == GLSLC_AOT_OK && sizeof block.operator_ == 48);
    draw.a_b = 1;
    draw.a_b_ = 2;
    draw.register_ = 3;
    draw.cancel_ = 4;
    draw.wide[0][1][2] = 0.5;
    EXPECT(names_prepare(&draw, &memory) == GLSLC_AOT_OK);
    EXPECT(names_shade_rectangle(&draw, &memory, &framebuffer, all, NULL) == GLSLC_AOT_OK);
    EXPECT(pixel[0] == 1 && pixel[1] == 2 && pixel[2] == 3 && pixel[3] == 4.5F);
}

int main(void) {
    bind_scene();
    test_rectangles_and_quads();
    test_a_batch();
    test_compute_and_cancelling();
    test_awkward_names();
    return 0;
}

/* Ahead-of-time runs see textures and blocks as they are, without preparing again, from threads that share a draw. */

#include <pthread.h>

#include "expected.h"
#include "fill.h"
#include "total.h"

static fill_draw draw;
static uint8_t wide[2][4], single[2][4];
static float blue[4], alpha;

static void set_memory(uint8_t value) {
    wide[1][0] = single[0][1] = value;
    blue[0] = alpha = value;
}

/* `expected` points to the value of every channel. */
static void *expect_pixel(void *expected) {
    fill_scratch scratch;
    uint32_t pixel = 0;
    const glslc_aot_framebuffer framebuffer = {1, 1, {{&pixel, sizeof pixel}}};
    const glslc_aot_rect area = {0, 0, 1, 1};
    memset(&scratch, 0xa5, sizeof scratch);
    for (int run = 0; run < 1000; run++) {
        EXPECT(fill_shade_rectangle(&draw, &scratch, &framebuffer, area, NULL) == GLSLC_AOT_OK);
        EXPECT(pixel == *(uint8_t *)expected * 0x01010101U);
    }
    return NULL;
}

static void test_fragments(void) {
    static fill_scratch scratch;
    static unsigned char prepared[sizeof draw];
    uint8_t value = 10;
    EXPECT(fill_init(&draw) == GLSLC_AOT_OK);
    draw.wide = glslc_aot_texture_2d(wide, 2, 1, sizeof wide);
    draw.single = glslc_aot_texture_2d(single, 1, 1, sizeof single[0]);
    draw.Settings = (glslc_aot_buffer){blue, sizeof blue};
    draw.Table = (glslc_aot_buffer){&alpha, sizeof alpha};
    set_memory(value);
    EXPECT(fill_prepare_immutable(&draw, &scratch) == GLSLC_AOT_OK);
    expect_pixel(&value);
    EXPECT(fill_get_context(&draw, &scratch, FILL_ENTRY_RECTANGLE) == &draw);

    EXPECT(fill_prepare(&draw, &scratch) == GLSLC_AOT_OK);
    memcpy(prepared, &draw, sizeof draw);
    for (value = 20; value < 50; value += 10) {
        pthread_t thread = 0;
        set_memory(value);
        EXPECT(pthread_create(&thread, NULL, expect_pixel, &value) == 0);
        expect_pixel(&value);
        EXPECT(pthread_join(thread, NULL) == 0);
    }
    EXPECT(memcmp(prepared, (const unsigned char *)&draw, sizeof draw) == 0);
}

static void test_compute(void) {
    static total_draw dispatch;
    static total_scratch scratch;
    static uint32_t increment[4] = {1}, total;
    EXPECT(total_init(&dispatch) == GLSLC_AOT_OK);
    dispatch.Settings = (glslc_aot_buffer){increment, sizeof increment};
    dispatch.Totals = (glslc_aot_buffer){&total, sizeof total};
    EXPECT(total_prepare(&dispatch, &scratch) == GLSLC_AOT_OK);
    increment[0] = 7;
    EXPECT(total_dispatch(&dispatch, &scratch, 2, 1, 1) == GLSLC_AOT_OK && total == 1400);
}

int main(void) {
    test_fragments();
    test_compute();
    return 0;
}

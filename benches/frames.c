/* Times frames of one shader through the C API and ahead of time, and small runs that repeat a preamble.
 * benches/interfaces builds and runs it. */

#include <glslc_rs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "block.h"
#include "shader.h"

enum { WIDTH = 1280, HEIGHT = 720, FRAMES = 31 };

static _Alignas(64) uint32_t pixels[2][HEIGHT][WIDTH];

static void check(bool succeeded) {
    if (!succeeded) {
        (void)fprintf(stderr, "failed: %s\n", glslc_error_message());
        exit(1);
    }
}

static double milliseconds(void) {
    struct timespec now;
    check(timespec_get(&now, TIME_UTC) != 0);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare(const void *one, const void *other) {
    const double difference = *(const double *)one - *(const double *)other;
    return (difference > 0) - (difference < 0);
}

static void report(const char *name, double times[FRAMES], const char *unit) {
    qsort(times, FRAMES, sizeof times[0], compare);
    printf("%s %.3f %s\n", name, times[FRAMES / 2], unit);
}

/* The shader's object file is on standard input. */
static void time_the_api(void) {
    static char file[1 << 22];
    const GlslcSurface color = {"rgba8", pixels[0], sizeof pixels[0], 0};
    const GlslcRect all = {0, 0, WIDTH, HEIGHT};
    GlslcScratch *scratch = glslc_scratch_new();
    GlslcProgram *program = NULL;
    GlslcDraw *draw = NULL;
    GlslcFramebuffer *framebuffer = NULL;
    GlslcPrimitives *flat = NULL;
    double times[FRAMES];
    check(!glslc_program_load(file, fread(file, 1, sizeof file, stdin), NULL, &program) &&
          !glslc_draw_new(program, &draw) && !glslc_primitives_new(program, &flat) &&
          !glslc_primitives_add(flat, NULL) &&
          !glslc_framebuffer_new(WIDTH, HEIGHT, &color, 1, NULL, NULL, &framebuffer));
    for (int frame = 0; frame < FRAMES; frame++) {
        const double start = milliseconds();
        check(!glslc_draw_prepare(draw) && !glslc_shade_rectangle(draw, scratch, framebuffer, all, flat, 0));
        times[frame] = milliseconds() - start;
    }
    report("C API:        ", times, "ms");
}

static void time_ahead_of_time(void) {
    static shader_draw draw;
    static shader_scratch scratch;
    const glslc_aot_framebuffer framebuffer = {WIDTH, HEIGHT, {{pixels[1], sizeof pixels[1][0]}}};
    const glslc_aot_rect all = {0, 0, WIDTH, HEIGHT};
    double times[FRAMES];
    check(!shader_init(&draw));
    for (int frame = 0; frame < FRAMES; frame++) {
        const double start = milliseconds();
        check(!shader_prepare(&draw, &scratch) && !shader_shade_rectangle(&draw, &scratch, &framebuffer, all, NULL));
        times[frame] = milliseconds() - start;
    }
    report("ahead of time:", times, "ms");
}

/* Each sample is a million calls, so its milliseconds are the nanoseconds of one. */
static void time_small_runs(const char *name, glslc_aot_status (*prepare)(block_draw *, block_scratch *)) {
    static block_draw draw;
    static block_scratch scratch;
    static const block_block_Block block;
    static _Alignas(64) uint32_t row[16];
    const glslc_aot_framebuffer framebuffer = {16, 1, {{row, sizeof row}}};
    double times[FRAMES];
    check(!block_init(&draw));
    draw.Block = (glslc_aot_buffer){&block, sizeof block};
    check(!prepare(&draw, &scratch));
    for (int sample = 0; sample < FRAMES; sample++) {
        const double start = milliseconds();
        for (int call = 0; call < 1000000; call++) {
            check(!block_shade_rectangle(&draw, &scratch, &framebuffer, (glslc_aot_rect){0, 0, 16, 1}, NULL));
        }
        times[sample] = milliseconds() - start;
    }
    report(name, times, "ns");
}

int main(void) {
    time_the_api();
    time_ahead_of_time();
    time_small_runs("16 pixels, after prepare:          ", block_prepare);
    time_small_runs("16 pixels, after prepare_immutable:", block_prepare_immutable);
    check(memcmp(pixels[0], pixels[1], sizeof pixels[0]) == 0);
    return 0;
}

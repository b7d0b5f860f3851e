/* Compiles a shader at run time, through the C API. After `capi/install /usr/local`:
 *
 *     cc -O2 jit.c $(pkg-config --cflags --libs glslc-rs) -o jit && ./jit < swirl.frag > swirl.ppm
 */

#include <glslc_rs.h>
#include <stdlib.h>

#include "image.h"

static void check(GlslcStatus status) {
    if (status != GLSLC_STATUS_OK) {
        (void)fprintf(stderr, "%s\n", glslc_error_message());
        exit(1);
    }
}

static GlslcProgram *compile(const char *text) {
    const GlslcSource source = {"swirl.frag", text};
    GlslcProgram *program = NULL;
    GlslcOptions *options = glslc_options_new();
    check(glslc_options_set(options, "sampler.tile.filter", "nearest"));
    check(glslc_options_set(options, "sampler.tile.mip_filter", "none"));
    check(glslc_program_compile(&source, 1, options, &program));
    glslc_options_free(options);
    return program;
}

static GlslcDraw *bind(const GlslcProgram *program) {
    const float resolution[2] = {SIZE, SIZE}, twist = 2.5F;
    const GlslcExtent extent = {GLSLC_KIND_D2, 2, 2, 1};
    GlslcDraw *draw = NULL;
    GlslcTexture *tile = NULL;
    check(glslc_draw_new(program, &draw));
    check(glslc_draw_set_uniform(draw, "resolution", GLSLC_TYPE_FLOAT, resolution, 2));
    check(glslc_draw_set_uniform(draw, "twist", GLSLC_TYPE_FLOAT, &twist, 1));
    check(glslc_texture_new("rgba8", extent, TILE, sizeof TILE, NULL, 1, &tile));
    check(glslc_draw_set_texture(draw, "tile", tile));
    glslc_texture_free(tile);
    check(glslc_draw_prepare(draw));
    return draw;
}

int main(void) {
    static char text[1 << 16];
    static uint8_t pixels[SIZE][SIZE][4];
    if (fread(text, 1, sizeof text, stdin) == sizeof text) {
        (void)fputs("the shader is too long for this example\n", stderr);
        return 1;
    }
    GlslcProgram *program = compile(text);
    GlslcDraw *draw = bind(program);

    const GlslcSurface color = {"rgba8", pixels, sizeof pixels, 0};
    const GlslcRect all = {0, 0, SIZE, SIZE};
    GlslcScratch *scratch = glslc_scratch_new();
    GlslcFramebuffer *framebuffer = NULL;
    GlslcPrimitives *flat = NULL;
    check(glslc_framebuffer_new(SIZE, SIZE, &color, 1, NULL, NULL, &framebuffer));
    check(glslc_primitives_new(program, &flat));
    check(glslc_primitives_add(flat, NULL));
    check(glslc_shade_rectangle(draw, scratch, framebuffer, all, flat, 0));

    glslc_primitives_free(flat);
    glslc_framebuffer_free(framebuffer);
    glslc_scratch_free(scratch);
    glslc_draw_free(draw);
    glslc_program_free(program);
    return write_image(pixels);
}

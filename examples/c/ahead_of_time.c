/* Runs a shader that was compiled with the program. It needs no library:
 *
 *     glslc-rs swirl.frag -o swirl.o --header swirl.h --prefix swirl --sampler tile,filter=nearest,mip_filter=none
 *     cc -O2 ahead_of_time.c swirl.o -o ahead_of_time && ./ahead_of_time > swirl.ppm
 */

#include "image.h"
#include "swirl.h"

int main(void) {
    static swirl_draw draw;
    static swirl_scratch scratch;
    static uint8_t pixels[SIZE][SIZE][4];
    if (swirl_init(&draw) != GLSLC_AOT_OK) {
        (void)fputs("this CPU has no AVX2\n", stderr);
        return 1;
    }
    draw.resolution[0] = draw.resolution[1] = SIZE;
    draw.twist = 2.5F;
    draw.tile = glslc_aot_texture_2d(TILE, 2, 2, sizeof TILE[0]);

    const glslc_aot_framebuffer framebuffer = {SIZE, SIZE, {{pixels, sizeof pixels[0]}}};
    const glslc_aot_rect all = {0, 0, SIZE, SIZE};
    if (swirl_prepare(&draw, &scratch) != GLSLC_AOT_OK ||
        swirl_shade_rectangle(&draw, &scratch, &framebuffer, all, NULL) != GLSLC_AOT_OK) {
        return 1;
    }
    return write_image(pixels);
}

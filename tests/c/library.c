/* One function that draws a pixel with the shader of the default prefix. `ENTRY` is its name. */

#include "shader.h"

uint32_t ENTRY(void) {
    static shader_draw draw;
    static shader_scratch scratch;
    uint32_t pixel = 0;
    const glslc_aot_framebuffer framebuffer = {1, 1, {{&pixel, sizeof pixel}}};
    const glslc_aot_rect area = {0, 0, 1, 1};
    if (shader_init(&draw) == GLSLC_AOT_OK && shader_prepare(&draw, &scratch) == GLSLC_AOT_OK) {
        shader_shade_rectangle(&draw, &scratch, &framebuffer, area, NULL);
    }
    return pixel;
}

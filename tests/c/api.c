/* Tests the C API. Run it in this directory, with the path of an object file of sum.comp. */

#include <glslc_rs.h>
#include <string.h>

#include "expected.h"

#define OK(call) expect((call) == GLSLC_STATUS_OK, glslc_error_message(), __FILE__, __LINE__)
#define FAILS(call, status, words) EXPECT((call) == GLSLC_STATUS_##status && strstr(glslc_error_message(), words))

typedef struct File {
    char bytes[1 << 18];
    size_t length;
} File;

static const char *read_file(const char *path, File *file) {
    FILE *stream = fopen(path, "rb");
    EXPECT(stream != NULL);
    file->length = fread(file->bytes, 1, sizeof file->bytes - 1, stream);
    file->bytes[file->length] = 0;
    EXPECT(feof(stream) && fclose(stream) == 0);
    return file->bytes;
}

static bool include(void *user, const char *path, bool angled, const char *from, GlslcSource *file) {
    file->text = strchr(read_file("scene.frag", user), '\n'); /* Without its #version line. */
    return angled && strcmp(path, "scene") == 0 && strcmp(from, "main.frag") == 0;
}

static void test_errors(void) {
    const GlslcSource source = {"bad.frag", "void main() {\n  gl_FragColor = colour;\n}"};
    GlslcOptions *options = glslc_options_new();
    GlslcProgram *program = (GlslcProgram *)options;
    FAILS(glslc_program_compile(&source, 1, NULL, &program), BAD_SHADER, "colour");
    EXPECT(program == NULL && strstr(glslc_error_diagnostics(), "\"line\":2"));
    FAILS(glslc_program_compile(NULL, 1, NULL, &program), BAD_ARGUMENT, "`sources` is null");
    FAILS(glslc_program_compile(&source, 1, NULL, NULL), BAD_ARGUMENT, "`result` is null");
    FAILS(glslc_options_set(options, "depth.compare", "lower"), BAD_OPTIONS, "less_equal");
    FAILS(glslc_program_load("\177ELF\2\1", 6, NULL, &program), BAD_OBJECT, "truncated");
    FAILS(glslc_draw_prepare(NULL), BAD_ARGUMENT, "`draw` is null");
    glslc_options_free(options);
    glslc_program_free(NULL);
}

static GlslcProgram *compile_scene(const char *target, const char *format) {
    static File vertex, fragment;
    const char *const settings[][2] = {{"target", target},
                                       {"entries", "rectangles,quads,batches"},
                                       {"depth", "on"},
                                       {"sampler.albedo.filter", "nearest"},
                                       {"sampler.albedo.format", format}};
    const GlslcSource sources[] = {{"scene.vert", read_file("scene.vert", &vertex)},
                                   {"main.frag", "#version 330\n#include <scene>\n"}};
    GlslcProgram *program = NULL;
    GlslcOptions *options = glslc_options_new();
    for (size_t n = 0; n < sizeof settings / sizeof settings[0]; n++) {
        OK(glslc_options_set(options, settings[n][0], settings[n][1]));
    }
    OK(glslc_options_set_includer(options, include, &fragment));
    OK(glslc_program_compile(sources, 2, options, &program));
    glslc_options_free(options);
    return program;
}

static void test_reflection(const GlslcProgram *program) {
    GlslcProgramInfo info;
    GlslcVariable variable;
    OK(glslc_program_info(program, &info));
    EXPECT(info.discards && !info.writes_depth && info.vertex_words == 16 && strstr(info.json, "\"albedo\""));
    OK(glslc_program_variable(program, GLSLC_LIST_ATTRIBUTES, 0, &variable));
    EXPECT(strcmp(variable.name, "position") == 0 && strcmp(variable.type_name, "vec2") == 0);
    FAILS(glslc_program_variable(program, GLSLC_LIST_SAMPLERS, 1, &variable), OUT_OF_RANGE, "1 entries");
    FAILS(glslc_program_variable(program, 99, 0, &variable), BAD_ARGUMENT, "99");
}

static GlslcDraw *bind_scene(const GlslcProgram *program, GlslcTexture *albedo) {
    static float block[64];
    const int32_t hole = HOLE;
    size_t offset = 0;
    GlslcDraw *draw = NULL;
    GlslcUniform *handle = NULL;
    OK(glslc_draw_new(program, &draw));
    OK(glslc_uniform_find(program, "hole", &handle));
    OK(glslc_draw_set_found_uniform(draw, handle, GLSLC_TYPE_INT, &hole, 1));
    FAILS(glslc_draw_set_uniform(draw, "gain", GLSLC_TYPE_INT, &hole, 1), MISMATCH, "float");
    FAILS(glslc_draw_set_uniform(draw, "gian", GLSLC_TYPE_INT, &hole, 1), UNKNOWN_NAME, "`gain`");
    OK(glslc_draw_set_texture(draw, "albedo", albedo));
    OK(glslc_draw_set_attribute(draw, "position", POSITIONS, sizeof POSITIONS, sizeof POSITIONS[0], 0));
    FAILS(glslc_draw_prepare(draw), UNBOUND, "`Lights`");
    OK(glslc_program_member_offset(program, "Lights", "lights[1].color", &offset));
    block[offset / 4 + 1] = 50;
    OK(glslc_draw_set_uniform_block(draw, "Lights", block, sizeof block));
    OK(glslc_draw_prepare(draw));
    glslc_uniform_free(handle);
    glslc_texture_free(albedo);
    return draw;
}

/* Primitive 0 comes from shaded vertices, and primitive 1 is the same by its planes. */
static GlslcPrimitives *set_up(const GlslcProgram *program, const GlslcDraw *draw, GlslcScratch *scratch) {
    float shaded[3][16];
    const GlslcVertices vertices = {.count = 3};
    GlslcTriangle triangle = {.vertices = {shaded[0], shaded[1], shaded[2]}, .front_facing = true};
    GlslcPrimitives *primitives = NULL;
    FAILS(glslc_shade_vertices(draw, scratch, &vertices, shaded[0], 47), OUT_OF_RANGE, "47");
    OK(glslc_shade_vertices(draw, scratch, &vertices, shaded[0], 48));
    for (int n = 0; n < 3; n++) {
        const float *at = shaded[n];
        const float corner[4] = {(at[0] / at[3] + 1) * 4, (at[1] / at[3] + 1) * 4, 0.5F, 1 / at[3]};
        memcpy(triangle.corners[n], corner, sizeof corner);
    }
    const GlslcPlane planes[9] = {{0, 0.125F, 0}, {0, 0, 0.125F}, [4] = {-1, 0, 0.25F}, [8] = {shaded[2][12], 0, 0}};
    const GlslcPrimitive primitive = {{0, 0}, {0.5F, 0, 0}, {1, 0, 0}, planes, 9, 0, true};
    OK(glslc_primitives_new(program, &primitives));
    OK(glslc_primitives_add(primitives, NULL));
    OK(glslc_primitives_clear(primitives));
    OK(glslc_primitives_add_triangle(primitives, &triangle));
    OK(glslc_primitives_add(primitives, &primitive));
    return primitives;
}

static void test_rectangles_and_quads(const GlslcProgram *program, const GlslcDraw *draw, GlslcScratch *scratch) {
    static Target target;
    const GlslcSurface color = {"rgba8", target.colors, sizeof target.colors, 0};
    const GlslcSurface depth = {"depth32f", target.depths, sizeof target.depths, 0};
    const GlslcRect beyond = {0, 0, UINT32_MAX, 100};
    GlslcPrimitives *primitives = set_up(program, draw, scratch);
    GlslcFramebuffer *framebuffer = NULL;
    GlslcQuad quads[QUADS];
    FAILS(glslc_framebuffer_new(SIDE, SIDE + 1, &color, 1, &depth, NULL, &framebuffer), OUT_OF_RANGE, "bytes");
    OK(glslc_framebuffer_new(SIDE, SIDE, &color, 1, &depth, NULL, &framebuffer));
    clear(&target);
    OK(glslc_shade_rectangle(draw, scratch, framebuffer, beyond, primitives, 0));
    expect_scene(&target, SIDE, 100);
    clear(&target);
    for (uint32_t n = 0; n < QUADS; n++) {
        quads[n] = (GlslcQuad){n % 4 * 2, n / 4 * 2, 15, n % 2};
    }
    OK(glslc_shade_quads(draw, scratch, framebuffer, beyond, primitives, quads, 12));
    expect_scene(&target, 6, 100);
    glslc_framebuffer_free(framebuffer);
    glslc_primitives_free(primitives);
}

static void test_a_batch(const GlslcProgram *program, GlslcDraw *draw, GlslcScratch *scratch) {
    GlslcBatch *batch = NULL;
    GlslcBatchRows rows;
    size_t height = 0;
    uint64_t coverage = ~(uint64_t)1;
    OK(glslc_batch_new(program, &rows, &batch));
    OK(glslc_program_varying_word(program, "height", 0, &height));
    for (int n = 0; n < GLSLC_BATCH_SIZE; n++) {
        rows.inputs[n] = (float)n;
        rows.inputs[height * GLSLC_BATCH_SIZE + (size_t)n] = (float)(n - 40);
    }
    OK(glslc_shade_batch(draw, scratch, batch, &coverage));
    EXPECT(coverage == ~(uint64_t)(1 | 1 << HOLE));
    EXPECT(rows.colors[3 * GLSLC_BATCH_SIZE + 40] == 0 && rows.colors[3 * GLSLC_BATCH_SIZE + 41] == 1);
    OK(glslc_draw_set_stencil_reference(draw, 1, 1));
    FAILS(glslc_shade_batch(draw, scratch, batch, &coverage), UNBOUND, "glslc_draw_prepare");
    glslc_batch_free(batch);
}

static void fetch(void *user, const uint32_t *positions, void *texels, size_t count) {
    for (size_t n = 0; n < count; n++) {
        ((float *)texels)[4 * n] = (float)TEXELS[positions[4 * n + 1]][positions[4 * n]][0] / *(const float *)user;
    }
}

static void test_scene(const char *target, const char *format, GlslcScratch *scratch) {
    const GlslcExtent extent = {GLSLC_KIND_D2, 2, 2, 1};
    float largest = 255;
    GlslcProgram *program = compile_scene(target, format);
    GlslcTexture *albedo = NULL;
    if (strcmp(format, "callback") == 0) {
        OK(glslc_texture_from_callback(extent, 1, fetch, &largest, &albedo));
    } else {
        OK(glslc_texture_new(format, extent, TEXELS, sizeof TEXELS, NULL, 1, &albedo));
        OK(glslc_texture_generate_mipmaps(albedo));
    }
    GlslcDraw *draw = bind_scene(program, albedo);
    test_reflection(program);
    test_rectangles_and_quads(program, draw, scratch);
    test_a_batch(program, draw, scratch);
    glslc_program_free(program);
    glslc_draw_free(draw);
}

static void test_compute_from_a_file(const char *path, GlslcScratch *scratch) {
    static File file;
    const GlslcExtent extent = {GLSLC_KIND_D2, 3, 2, 1};
    uint32_t sums[GROUPS] = {0}, marks[GROUPS] = {0}, invocations = 0;
    GlslcProgram *program = NULL;
    GlslcDraw *draw = NULL;
    GlslcCancel *cancel = glslc_cancel_new();
    read_file(path, &file);
    OK(glslc_program_load(file.bytes, file.length, NULL, &program));
    OK(glslc_draw_new(program, &draw));
    glslc_program_free(program);
    FAILS(glslc_draw_set_storage_block(draw, "Sums", (char *)sums + 1, 8), BAD_ARGUMENT, "misaligned");
    OK(glslc_draw_set_storage_block(draw, "Sums", sums, sizeof sums));
    OK(glslc_draw_set_counters(draw, 2, &invocations, 1));
    OK(glslc_draw_set_image(draw, "marks", "r32ui", extent, marks, sizeof marks, NULL));
    OK(glslc_draw_set_cancel(draw, cancel));
    OK(glslc_draw_prepare(draw));
    OK(glslc_cancel_set(cancel, true));
    FAILS(glslc_dispatch(draw, scratch, 3, 2, 1, 0, GROUPS), CANCELLED, "cancelled");
    OK(glslc_cancel_set(cancel, false));
    glslc_cancel_free(cancel);
    OK(glslc_dispatch(draw, scratch, 3, 2, 1, 0, GROUPS));
    expect_sums(sums, marks, invocations);
    glslc_draw_free(draw);
}

static void expect_pixel(const GlslcDraw *draw, GlslcScratch *scratch, const GlslcPrimitives *flat, uint32_t channel) {
    uint32_t pixel = 0;
    const GlslcSurface color = {"rgba8", &pixel, sizeof pixel, 0};
    GlslcFramebuffer *framebuffer = NULL;
    OK(glslc_framebuffer_new(1, 1, &color, 1, NULL, NULL, &framebuffer));
    OK(glslc_shade_rectangle(draw, scratch, framebuffer, (GlslcRect){0, 0, 1, 1}, flat, 0));
    EXPECT(pixel == channel * 0x01010101U);
    glslc_framebuffer_free(framebuffer);
}

/* `single` has no spare bytes, so the library samples a padded copy of it. */
typedef struct LiveMemory {
    uint8_t wide[2][4], single[4];
    float blue[4], alpha;
} LiveMemory;

static void set_memory(LiveMemory *memory, uint8_t value) {
    memory->wide[1][0] = memory->single[1] = value;
    memory->blue[0] = memory->alpha = value;
}

static GlslcDraw *bind_memory(const GlslcProgram *program, LiveMemory *memory) {
    GlslcDraw *draw = NULL;
    GlslcTexture *wide = NULL, *single = NULL;
    OK(glslc_draw_new(program, &draw));
    OK(glslc_texture_new("rgba8", (GlslcExtent){GLSLC_KIND_D2, 2, 1, 1}, memory->wide, 8, NULL, 1, &wide));
    OK(glslc_texture_new("rgba8", (GlslcExtent){GLSLC_KIND_D2, 1, 1, 1}, memory->single, 4, NULL, 1, &single));
    OK(glslc_draw_set_texture(draw, "wide", wide));
    OK(glslc_draw_set_texture(draw, "single", single));
    OK(glslc_draw_set_uniform_block(draw, "Settings", memory->blue, sizeof memory->blue));
    OK(glslc_draw_set_storage_block(draw, "Table", &memory->alpha, sizeof memory->alpha));
    glslc_texture_free(wide);
    glslc_texture_free(single);
    return draw;
}

/* Two draws take turns with one scratch memory. */
static void test_live_memory(const char *target, GlslcScratch *scratch) {
    static File file;
    const GlslcSource source = {"live_memory.frag", read_file("live_memory.frag", &file)};
    LiveMemory memories[2] = {0};
    GlslcOptions *options = glslc_options_new();
    GlslcProgram *program = NULL;
    GlslcPrimitives *flat = NULL;
    OK(glslc_options_set(options, "target", target));
    OK(glslc_program_compile(&source, 1, options, &program));
    OK(glslc_primitives_new(program, &flat));
    OK(glslc_primitives_add(flat, NULL));
    GlslcDraw *draws[2] = {bind_memory(program, &memories[0]), bind_memory(program, &memories[1])};
    OK(glslc_draw_prepare(draws[0]));
    OK(glslc_draw_prepare(draws[1]));
    for (uint8_t value = 1; value < 8; value++) {
        set_memory(&memories[value / 2 % 2], value);
        expect_pixel(draws[value / 2 % 2], scratch, flat, value);
    }
    set_memory(&memories[0], 99);
    OK(glslc_draw_prepare_immutable(draws[0]));
    expect_pixel(draws[0], scratch, flat, 99);
    glslc_draw_free(draws[0]);
    glslc_draw_free(draws[1]);
    glslc_primitives_free(flat);
    glslc_program_free(program);
    glslc_options_free(options);
}

int main(int count, char **arguments) {
    GlslcScratch *scratch = glslc_scratch_new();
    EXPECT(count == 2);
    test_errors();
    test_scene("auto", "rgba8", scratch);
    test_scene("auto", "callback", scratch);
    test_scene("interp", "rgba8", scratch);
    test_live_memory("auto", scratch);
    test_live_memory("interp", scratch);
    test_compute_from_a_file(arguments[1], scratch);
    glslc_scratch_free(scratch);
    return 0;
}

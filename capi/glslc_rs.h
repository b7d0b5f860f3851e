// The C API of glslc-rs; see docs/embedding.md. cbindgen writes this file from src/capi.
//
// - A null pointer is an error, unless its function says otherwise. Freeing null does nothing.
// - Any other pointer is valid for its type and count, and strings end in a zero and are UTF-8.
// - A function that makes an object leaves it in `result`, or null if it fails. Free it with its type's function.
// - Memory that an object borrows must outlive that object's last run, and must not change during a run.
// - Threads can share what is passed as `const`. Anything else is for one thread at a time.
// - Callbacks return normally: no `longjmp`, and no exceptions.

#ifndef GLSLC_RS_H
#define GLSLC_RS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How many fragments a batch holds, on every CPU.
#define GLSLC_BATCH_SIZE 64

// How a call ended. After a failure, `glslc_error_message` says what to change.
typedef enum GlslcStatus {
    GLSLC_STATUS_OK = 0,
    // The source has errors.
    GLSLC_STATUS_BAD_SHADER = 1,
    // This machine cannot run the target that was asked for.
    GLSLC_STATUS_BAD_TARGET = 2,
    // The options contradict themselves, or the shaders.
    GLSLC_STATUS_BAD_OPTIONS = 3,
    // The program has nothing of this name.
    GLSLC_STATUS_UNKNOWN_NAME = 4,
    // A value, texture, buffer or surface is not what the program was compiled for.
    GLSLC_STATUS_MISMATCH = 5,
    // The program reads something that is not bound, or the draw is not prepared.
    GLSLC_STATUS_UNBOUND = 6,
    // A size or an index does not fit its memory, or is past a limit.
    GLSLC_STATUS_OUT_OF_RANGE = 7,
    // An object file is damaged, foreign, stripped or too new.
    GLSLC_STATUS_BAD_OBJECT = 8,
    // The run ended early, so its results are incomplete.
    GLSLC_STATUS_CANCELLED = 9,
    // A pointer is null or misaligned, or a constant or a format is unknown.
    GLSLC_STATUS_BAD_ARGUMENT = 10,
    // An error in the library. Free what the call was to change.
    GLSLC_STATUS_INTERNAL = 11,
} GlslcStatus;

// The kinds of texture. `D2` serves `sampler2DRect` too.
typedef enum GlslcKind {
    GLSLC_KIND_D1,
    GLSLC_KIND_D1_ARRAY,
    GLSLC_KIND_D2,
    GLSLC_KIND_D2_ARRAY,
    GLSLC_KIND_D3,
    GLSLC_KIND_CUBE,
    GLSLC_KIND_CUBE_ARRAY,
    GLSLC_KIND_BUFFER,
} GlslcKind;

// The lists of a program's interface.
typedef enum GlslcList {
    GLSLC_LIST_ATTRIBUTES,
    GLSLC_LIST_VARYINGS,
    GLSLC_LIST_OUTPUTS,
    GLSLC_LIST_UNIFORMS,
    GLSLC_LIST_SAMPLERS,
    GLSLC_LIST_IMAGES,
    GLSLC_LIST_UNIFORM_BLOCKS,
    GLSLC_LIST_STORAGE_BLOCKS,
} GlslcList;

// The type of a uniform's components in C: `float`, `double`, `int32_t`, `uint32_t` or `bool`.
typedef enum GlslcType {
    GLSLC_TYPE_FLOAT,
    GLSLC_TYPE_DOUBLE,
    GLSLC_TYPE_INT,
    GLSLC_TYPE_UINT,
    GLSLC_TYPE_BOOL,
} GlslcType;

// The inputs and outputs of fragments that you interpolate and store yourself.
typedef struct GlslcBatch GlslcBatch;

// Stops runs from another thread.
typedef struct GlslcCancel GlslcCancel;

// A program's uniforms, textures and buffers. Once it is prepared, threads can share it until it is next changed.
typedef struct GlslcDraw GlslcDraw;

// Colour, depth and stencil surfaces of one size. Threads can share it while their areas do not overlap.
typedef struct GlslcFramebuffer GlslcFramebuffer;

// Everything besides the source that a program depends on.
typedef struct GlslcOptions GlslcOptions;

// The plane equations of some primitives, for one program.
typedef struct GlslcPrimitives GlslcPrimitives;

// Linked shaders, compiled to machine code. Threads can share it. What was made from it may outlive it.
typedef struct GlslcProgram GlslcProgram;

// Working memory for one thread. It grows to suit each program that it is used with, and is worth keeping.
typedef struct GlslcScratch GlslcScratch;

// Texels for a sampler. A draw keeps what it needs of it, so it may be changed or freed once it is bound.
typedef struct GlslcTexture GlslcTexture;

// Stands for a uniform of one program, and saves looking up its name.
typedef struct GlslcUniform GlslcUniform;

// The kind of a texture, and the size of its first level. Sizes that the kind lacks are ignored.
typedef struct GlslcExtent {
    // A `GlslcKind`.
    uint32_t kind;
    uint32_t width;
    uint32_t height;
    // The slices, layers or cubes. A cube is six faces in the order +x, -x, +y, -y, +z, -z.
    uint32_t depth;
} GlslcExtent;

// Where one level lies in a texture's memory, in bytes.
typedef struct GlslcLevel {
    size_t offset;
    size_t row_stride;
    size_t layer_stride;
} GlslcLevel;

// Pixels in your memory.
typedef struct GlslcSurface {
    // Such as "rgba8" or "depth32f". That of a stencil surface is "r8ui"; "depth24" holds the stencil itself.
    const char *format;
    void *pixels;
    size_t bytes;
    // From one row to the next, or 0 if there are no gaps.
    size_t stride;
} GlslcSurface;

// A shader's text, and the name that diagnostics call it by, whose extension gives the stage.
typedef struct GlslcSource {
    const char *name;
    const char *text;
} GlslcSource;

// Answers `#include "path"`, or `<path>` if `angled`, in the file `from`: fills in `file` and returns true, or returns
// false. The strings are copied before it is called again.
typedef bool (*GlslcIncluder)(void *user, const char *path, bool angled, const char *from, struct GlslcSource *file);

// What a rasterizer needs to know about a program. The strings last as long as the program.
typedef struct GlslcProgramInfo {
    // "avx512", "avx2" or "interp".
    const char *target;
    // What the compiler had to say about the source.
    const char *warnings;
    // All of the interface, as `glslc-rs inspect --json` has it under "reflection".
    const char *json;
    // The size of a shaded vertex. Words 0 to 3 are `gl_Position`; the smooth varyings follow.
    size_t vertex_words;
    // Where the varyings that are interpolated without perspective start.
    size_t linear_start;
    // Where the flat ones start.
    size_t flat_start;
    // Zeros without a compute shader.
    uint32_t work_group_size[3];
    bool discards;
    bool writes_depth;
    bool needs_derivatives;
    bool has_side_effects;
} GlslcProgramInfo;

// An entry of such a list. The strings last as long as the program.
typedef struct GlslcVariable {
    const char *name;
    // As GLSL spells it; empty for a block.
    const char *type_name;
    // The location of an attribute or an output, or the binding of a sampler, image or block; otherwise -1.
    int64_t location;
    // The bytes of a block, the components of a uniform, or the words of a varying; otherwise 0.
    size_t size;
} GlslcVariable;

// A value at a primitive's origin, and its change from one pixel to the next.
typedef struct GlslcPlane {
    float value;
    float dx;
    float dy;
} GlslcPlane;

// A primitive, by its plane equations.
typedef struct GlslcPrimitive {
    // In window coordinates, where pixel centres lie at halves.
    float origin[2];
    struct GlslcPlane depth;
    // The reciprocal of `gl_Position.w`.
    struct GlslcPlane inverse_w;
    // One for each word of a vertex from word 4 on. That of a smooth word is of the varying divided by `gl_Position.w`.
    const struct GlslcPlane *varyings;
    size_t varying_count;
    uint32_t id;
    bool front_facing;
} GlslcPrimitive;

// A primitive, by its shaded vertices.
typedef struct GlslcTriangle {
    // Window x, y and depth, and the reciprocal of `gl_Position.w`.
    float corners[3][4];
    // As `glslc_shade_vertices` made them. Flat varyings come from the last.
    const float *vertices[3];
    uint32_t id;
    bool front_facing;
} GlslcTriangle;

// A batch's memory, as rows of `GLSLC_BATCH_SIZE` values. Each four fragments are a quad.
typedef struct GlslcBatchRows {
    // A row for each word of a vertex. Rows 0 to 3 are `gl_FragCoord`.
    float *inputs;
    // Red, green, blue and alpha rows for each output location.
    const float *colors;
    // One row, if the shader writes depth.
    const float *depths;
} GlslcBatchRows;

// The vertices to shade, and what the shader is told about the draw.
typedef struct GlslcVertices {
    // `count` vertex numbers, or null for those from `first` on.
    const uint32_t *indices;
    uint32_t first;
    uint32_t count;
    uint32_t instance_id;
    uint32_t base_instance;
    // `gl_BaseVertex`. It is not added to anything.
    int32_t base_vertex;
    uint32_t draw_id;
} GlslcVertices;

// A rectangle of pixels. Row 0 is the first in memory, and has the lowest `gl_FragCoord.y`.
typedef struct GlslcRect {
    uint32_t x;
    uint32_t y;
    uint32_t width;
    uint32_t height;
} GlslcRect;

// Two by two pixels of one primitive, at even coordinates.
typedef struct GlslcQuad {
    uint32_t x;
    uint32_t y;
    // Bits 0 to 3 stand for the pixels at (0, 0), (1, 0), (0, 1) and (1, 1).
    uint32_t coverage;
    // Primitives are numbered from 0, in the order in which they were added.
    uint32_t primitive;
} GlslcQuad;

// Gives the red, green, blue and alpha of `count` texels, each four words of the sampler's type. `positions` holds
// x, y, z and the level of each, always inside the texture. Several threads may call it at once.
typedef void (*GlslcFetch)(void *user, const uint32_t *positions, void *texels, size_t count);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// What went wrong in this thread's last failed call. It lasts until the next one fails.
const char *glslc_error_message(void);

// After `GLSLC_STATUS_BAD_SHADER`: the diagnostics as a JSON array, each with its code, file, line and column.
const char *glslc_error_diagnostics(void);

// The library's version, such as "0.1.0".
const char *glslc_version(void);

// A draw in which uniforms have their initial values, and nothing else is bound.
enum GlslcStatus glslc_draw_new(const struct GlslcProgram *program, struct GlslcDraw **result);

void glslc_draw_free(struct GlslcDraw *draw);

// Checks that everything the program uses is bound, and does the work that depends on uniforms alone. Call it after
// changing the draw. Each run reads the memory of textures and blocks as it is then.
enum GlslcStatus glslc_draw_prepare(struct GlslcDraw *draw);

// As `glslc_draw_prepare`, with a promise that saves work in each run: until the draw is next prepared, its textures,
// uniform blocks and `readonly` storage blocks keep their contents.
enum GlslcStatus glslc_draw_prepare_immutable(struct GlslcDraw *draw);

// Sets a uniform from `count` components of a `GlslcType`, which must be its own. Matrices go by columns.
enum GlslcStatus glslc_draw_set_uniform(struct GlslcDraw *draw,
                                        const char *name,
                                        uint32_t component_type,
                                        const void *values,
                                        size_t count);

// The handle of a uniform such as "time", "weights[3]" or "lights[1].color".
enum GlslcStatus glslc_uniform_find(const struct GlslcProgram *program, const char *name, struct GlslcUniform **result);

void glslc_uniform_free(struct GlslcUniform *uniform);

// As `glslc_draw_set_uniform`, by a handle.
enum GlslcStatus glslc_draw_set_found_uniform(struct GlslcDraw *draw,
                                              const struct GlslcUniform *uniform,
                                              uint32_t component_type,
                                              const void *values,
                                              size_t count);

// Makes a subroutine uniform of a stage, such as "fragment", stand for the function of this name.
enum GlslcStatus glslc_draw_set_subroutine(struct GlslcDraw *draw,
                                           const char *stage,
                                           const char *name,
                                           const char *function);

// Binds a sampler. The texture must have the format that it was compiled for.
enum GlslcStatus glslc_draw_set_texture(struct GlslcDraw *draw, const char *name, const struct GlslcTexture *texture);

// Binds an image that borrows `texels`. If `layout` is null, its rows and layers follow one another without gaps.
enum GlslcStatus glslc_draw_set_image(struct GlslcDraw *draw,
                                      const char *name,
                                      const char *format,
                                      struct GlslcExtent extent,
                                      void *texels,
                                      size_t bytes,
                                      const struct GlslcLevel *layout);

// Binds a uniform block that borrows `memory`, by the block's name.
enum GlslcStatus glslc_draw_set_uniform_block(struct GlslcDraw *draw,
                                              const char *name,
                                              const void *memory,
                                              size_t bytes);

// Binds a storage block that borrows `memory`, which is aligned to 4 bytes, by the block's name.
enum GlslcStatus glslc_draw_set_storage_block(struct GlslcDraw *draw, const char *name, void *memory, size_t bytes);

// Binds the atomic counters that have this `binding`.
enum GlslcStatus glslc_draw_set_counters(struct GlslcDraw *draw, uint32_t binding, uint32_t *counters, size_t count);

// Binds a vertex input that borrows `values`. With a `divisor`, each run of so many instances has one value.
enum GlslcStatus glslc_draw_set_attribute(struct GlslcDraw *draw,
                                          const char *name,
                                          const void *values,
                                          size_t bytes,
                                          size_t stride,
                                          uint32_t divisor);

// The colour of the constant blend factors. It starts at zero.
enum GlslcStatus glslc_draw_set_blend_constant(struct GlslcDraw *draw, float red, float green, float blue, float alpha);

// What the stencil test compares with. Both start at zero.
enum GlslcStatus glslc_draw_set_stencil_reference(struct GlslcDraw *draw, uint8_t front, uint8_t back);

// Lets `cancel` stop the runs of this draw, even in a shader's endless loop.
enum GlslcStatus glslc_draw_set_cancel(struct GlslcDraw *draw, const struct GlslcCancel *cancel);

struct GlslcCancel *glslc_cancel_new(void);

// While it is set, running and later calls end soon, with `GLSLC_STATUS_CANCELLED`. Any thread can call this.
enum GlslcStatus glslc_cancel_set(const struct GlslcCancel *cancel, bool cancelled);

void glslc_cancel_free(struct GlslcCancel *cancel);

// A framebuffer that borrows the surfaces' pixels. `depth` and `stencil` may be null.
enum GlslcStatus glslc_framebuffer_new(uint32_t width,
                                       uint32_t height,
                                       const struct GlslcSurface *colors,
                                       size_t color_count,
                                       const struct GlslcSurface *depth,
                                       const struct GlslcSurface *stencil,
                                       struct GlslcFramebuffer **result);

void glslc_framebuffer_free(struct GlslcFramebuffer *framebuffer);

// The default options: the fastest target, one `rgba8` colour target, and no tests or blending.
struct GlslcOptions *glslc_options_new(void);

void glslc_options_free(struct GlslcOptions *options);

// Changes a setting, such as "define.STEPS" to "8", or "sampler.albedo.wrap" to "clamp". docs/object-format.md lists them.
enum GlslcStatus glslc_options_set(struct GlslcOptions *options,
                                   const char *name,
                                   const char *value);

// Without an includer, every `#include` is an error.
enum GlslcStatus glslc_options_set_includer(struct GlslcOptions *options, GlslcIncluder includer, void *user);

// Compiles and links a vertex shader, a fragment shader or both, or a compute shader. `options` may be null.
enum GlslcStatus glslc_program_compile(const struct GlslcSource *sources,
                                       size_t count,
                                       const struct GlslcOptions *options,
                                       struct GlslcProgram **result);

// Compiles the source that an object file holds, which need not be trusted. With null `options`, the file's own apply.
enum GlslcStatus glslc_program_load(const void *file,
                                    size_t bytes,
                                    const struct GlslcOptions *options,
                                    struct GlslcProgram **result);

void glslc_program_free(struct GlslcProgram *program);

enum GlslcStatus glslc_program_info(const struct GlslcProgram *program, struct GlslcProgramInfo *result);

// An entry of a `GlslcList`. Past the last, the status is `GLSLC_STATUS_OUT_OF_RANGE`.
enum GlslcStatus glslc_program_variable(const struct GlslcProgram *program,
                                        uint32_t list,
                                        size_t index,
                                        struct GlslcVariable *result);

// The word of a vertex, and so the row of a batch, that holds one component of a varying.
enum GlslcStatus glslc_program_varying_word(const struct GlslcProgram *program,
                                            const char *name,
                                            size_t component,
                                            size_t *result);

// The offset in bytes of a part of a block, such as "lights[2].color".
enum GlslcStatus glslc_program_member_offset(const struct GlslcProgram *program,
                                             const char *block,
                                             const char *member,
                                             size_t *result);

struct GlslcScratch *glslc_scratch_new(void);

void glslc_scratch_free(struct GlslcScratch *scratch);

enum GlslcStatus glslc_primitives_new(const struct GlslcProgram *program, struct GlslcPrimitives **result);

void glslc_primitives_free(struct GlslcPrimitives *primitives);

// Empties the list, and keeps its memory.
enum GlslcStatus glslc_primitives_clear(struct GlslcPrimitives *primitives);

// Adds a primitive. A null one is flat, faces the front and has depth 0.5, which suits filling a whole target.
enum GlslcStatus glslc_primitives_add(struct GlslcPrimitives *primitives, const struct GlslcPrimitive *primitive);

// Adds a triangle, and sets up its planes.
enum GlslcStatus glslc_primitives_add_triangle(struct GlslcPrimitives *primitives,
                                               const struct GlslcTriangle *triangle);

// A batch with all inputs zero. `rows` receives its memory, which lasts as long as the batch.
enum GlslcStatus glslc_batch_new(const struct GlslcProgram *program,
                                 struct GlslcBatchRows *rows,
                                 struct GlslcBatch **result);

// Sets `gl_PrimitiveID` and `gl_FrontFacing`, which start as 0 and true.
enum GlslcStatus glslc_batch_set_primitive(struct GlslcBatch *batch, uint32_t id, bool front_facing);

void glslc_batch_free(struct GlslcBatch *batch);

// Runs the vertex shader. `output`, of so many words, takes the vertices one after another.
enum GlslcStatus glslc_shade_vertices(const struct GlslcDraw *draw,
                                      struct GlslcScratch *scratch,
                                      const struct GlslcVertices *vertices,
                                      float *output,
                                      size_t output_words);

// Shades the pixels of `area` that lie in the framebuffer, all with the primitive of this number.
enum GlslcStatus glslc_shade_rectangle(const struct GlslcDraw *draw,
                                       struct GlslcScratch *scratch,
                                       const struct GlslcFramebuffer *framebuffer,
                                       struct GlslcRect area,
                                       const struct GlslcPrimitives *primitives,
                                       uint32_t primitive);

// Shades quads in their order, as far as they lie in `area` and the framebuffer. A few hundred at a time are fastest.
enum GlslcStatus glslc_shade_quads(const struct GlslcDraw *draw,
                                   struct GlslcScratch *scratch,
                                   const struct GlslcFramebuffer *framebuffer,
                                   struct GlslcRect area,
                                   const struct GlslcPrimitives *primitives,
                                   const struct GlslcQuad *quads,
                                   size_t count);

// Runs the fragment shader alone. `coverage` has a bit for each fragment, and loses those that are discarded.
enum GlslcStatus glslc_shade_batch(const struct GlslcDraw *draw,
                                   struct GlslcScratch *scratch,
                                   struct GlslcBatch *batch,
                                   uint64_t *coverage);

// Runs work groups `first` up to `end` of a dispatch of `x` by `y` by `z`, numbered along x, then y, then z. Threads can
// run different parts at once.
enum GlslcStatus glslc_dispatch(const struct GlslcDraw *draw,
                                struct GlslcScratch *scratch,
                                uint32_t x,
                                uint32_t y,
                                uint32_t z,
                                uint64_t first,
                                uint64_t end);

// A texture that borrows `texels`, in a format such as "rgba8". If `levels` is null, they follow one another without gaps.
enum GlslcStatus glslc_texture_new(const char *format,
                                   struct GlslcExtent extent,
                                   const void *texels,
                                   size_t bytes,
                                   const struct GlslcLevel *levels,
                                   uint32_t level_count,
                                   struct GlslcTexture **result);

// A texture in a format of your own, for a sampler that was compiled with the format "callback".
enum GlslcStatus glslc_texture_from_callback(struct GlslcExtent extent,
                                             uint32_t level_count,
                                             GlslcFetch fetch,
                                             void *user,
                                             struct GlslcTexture **result);

// Replaces the texels by a copy with a whole mip chain, which borrows nothing.
enum GlslcStatus glslc_texture_generate_mipmaps(struct GlslcTexture *texture);

// Sets the colour beyond the edges, as four words of the sampler's type. It starts as zeros.
enum GlslcStatus glslc_texture_set_border(struct GlslcTexture *texture, const void *color);

// Adds `bias` to every level of detail, and then clamps it.
enum GlslcStatus glslc_texture_set_lod(struct GlslcTexture *texture, float bias, float min, float max);

void glslc_texture_free(struct GlslcTexture *texture);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GLSLC_RS_H */

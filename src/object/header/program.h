// Needs: always
/* Makes each file that includes this header fail to link with another interface, whichever functions it calls. */
#if __has_attribute(retain)
__attribute__((retain))
#endif
__attribute__((used)) static const void *const PREFIX_link_check = CONTEXT_SYMBOL;

/* Whether this CPU can run the code. */
static inline bool PREFIX_is_supported(void) { return PREFIX_kernels() != NULL; }

/* Gives the uniforms their initial values, and binds nothing. */
static inline glslc_aot_status PREFIX_init(PREFIX_draw *draw) {
    static const uint32_t never = 0;
    memset(draw, 0, sizeof *draw);
    memcpy(draw, CONTEXT_SYMBOL, sizeof CONTEXT_SYMBOL);
    draw->cancel = &never;
    draw->kernels = PREFIX_kernels();
    return draw->kernels ? GLSLC_AOT_OK : GLSLC_AOT_UNSUPPORTED_CPU;
}

/* Does the work that depends on uniforms alone. Call it before running a draw, and again after changing or moving it.
 * Threads can then share the draw, each with its own scratch memory. Each run reads textures and blocks as they are. */
static inline glslc_aot_status PREFIX_prepare(PREFIX_draw *draw, PREFIX_scratch *scratch) {
    draw->glslc_aot_is_immutable = false;
    if (!draw->kernels) {
        return GLSLC_AOT_UNSUPPORTED_CPU;
    }
    if (!PREFIX_is_bound(draw)) {
        return GLSLC_AOT_UNBOUND;
    }
    for (int entry = 0; entry < MACRO_ENTRIES; entry++) {
        draw->kernels[entry].prepare(draw, NULL, scratch->frames);
    }
    return GLSLC_AOT_OK;
}

/* As PREFIX_prepare, with a promise that saves work in each run: until the draw is next prepared, its textures, uniform
 * blocks and `readonly` storage blocks keep their contents. */
static inline glslc_aot_status PREFIX_prepare_immutable(PREFIX_draw *draw, PREFIX_scratch *scratch) {
    const glslc_aot_status status = PREFIX_prepare(draw, scratch);
    draw->glslc_aot_is_immutable = true;
    return status;
}

/* The context to run an entry with. If its preamble has read memory that may have changed since, the preamble runs
 * again, on a copy, because other threads may be reading the draw. */
static inline const void *PREFIX_get_context(const PREFIX_draw *draw, PREFIX_scratch *scratch, int entry) {
    if (!(MACRO_MEMORY_PREAMBLES >> entry & 1) || draw->glslc_aot_is_immutable) {
        return draw;
    }
    memcpy(scratch->context, draw, MACRO_MEMORY_PREAMBLES != 0 ? MACRO_INPUT_BYTES : 0);
    draw->kernels[entry].prepare(scratch->context, NULL, scratch->frames);
    return scratch->context;
}

static inline glslc_aot_status PREFIX_run(const PREFIX_draw *draw, PREFIX_scratch *scratch, int entry,
                                          const void *job) {
    if (*draw->cancel) {
        return GLSLC_AOT_CANCELLED;
    }
    return draw->kernels[entry].run(PREFIX_get_context(draw, scratch, entry), job, scratch->frames);
}

// Needs: vertices
/* Runs the vertex shader. Each vertex takes MACRO_VERTEX_WORDS words, of which the first four are gl_Position. */
static inline glslc_aot_status PREFIX_shade_vertices(const PREFIX_draw *draw, PREFIX_scratch *scratch,
                                                     const glslc_aot_vertex_job *job) {
    return job->count ? PREFIX_run(draw, scratch, MACRO_ENTRY_VERTICES, job) : GLSLC_AOT_OK;
}

// Needs: rectangle quads
/* The plane equations of a primitive. */
typedef struct PREFIX_primitive {
    float words[MACRO_PRIMITIVE_WORDS];
} PREFIX_primitive;

/* Sets up a triangle from its shaded vertices. Flat varyings come from the last. */
static inline void PREFIX_triangle(PREFIX_primitive *primitive, const glslc_aot_corner corners[3],
                                   const float *const vertices[3], uint32_t id, bool front_facing) {
    memset(primitive, 0, 12 * sizeof(float));
    glslc_aot_planes(primitive->words, corners, vertices, MACRO_SMOOTH_END, MACRO_FLAT_START, MACRO_VERTEX_WORDS);
    glslc_aot_label(primitive->words, corners[0].x, corners[0].y, id, front_facing);
}

// Needs: rectangle
/* Shades the pixels of `area` that lie in the framebuffer. Without a primitive, the depth is 0.5 and varyings are 0. */
static inline glslc_aot_status PREFIX_shade_rectangle(const PREFIX_draw *draw, PREFIX_scratch *scratch,
                                                      const glslc_aot_framebuffer *framebuffer, glslc_aot_rect area,
                                                      const PREFIX_primitive *primitive) {
    glslc_aot_rectangle_job job;
    PREFIX_primitive flat;
    if (!glslc_aot_aim(&job.destination, framebuffer, area)) {
        return GLSLC_AOT_OK;
    }
    if (!primitive) {
        memset(&flat, 0, sizeof flat);
        flat.words[2] = 0.5F;
        flat.words[3] = 1.0F;
        glslc_aot_label(flat.words, 0.0F, 0.0F, 0, true);
        primitive = &flat;
    }
    job.primitive = primitive->words;
    return PREFIX_run(draw, scratch, MACRO_ENTRY_RECTANGLE, &job);
}

// Needs: quads
/* Shades quads in their order, as far as they lie in `area` and the framebuffer. The list needs room for `count`
 * rounded up to a multiple of GLSLC_AOT_QUAD_GROUP, and no group of so many may cover a pixel twice. */
static inline glslc_aot_status PREFIX_shade_quads(const PREFIX_draw *draw, PREFIX_scratch *scratch,
                                                  const glslc_aot_framebuffer *framebuffer, glslc_aot_rect area,
                                                  glslc_aot_quad *quads, uint32_t count,
                                                  const PREFIX_primitive *primitives, uint32_t primitive_count) {
    glslc_aot_quads_job job;
    if (!count || !primitive_count || !glslc_aot_aim(&job.destination, framebuffer, area)) {
        return GLSLC_AOT_OK;
    }
    for (uint32_t gap = count; gap % GLSLC_AOT_QUAD_GROUP; gap++) {
        quads[gap] = quads[count - 1];
        quads[gap].coverage = 0;
    }
    job.primitives = primitives->words;
    job.quads = quads;
    job.last_primitive = primitive_count - 1;
    job.count = count;
    return PREFIX_run(draw, scratch, MACRO_ENTRY_QUADS, &job);
}

// Needs: batch
/* Fragments whose inputs you supply. Each four are a quad. Integers are stored as their bits. */
typedef struct __attribute__((aligned(64))) PREFIX_batch {
    float inputs[MACRO_VERTEX_WORDS][GLSLC_AOT_LANES]; /* Rows 0 to 3 are gl_FragCoord. */
    uint32_t alive[GLSLC_AOT_LANES];
    float depths[GLSLC_AOT_LANES];
    float colors[GLSLC_AOT_DEPTH][4][GLSLC_AOT_LANES];
    uint64_t coverage; /* A bit for each fragment. Shading clears those that are discarded. */
    uint32_t primitive_id;
    bool front_facing;
} PREFIX_batch;

/* Runs the fragment shader alone. */
static inline glslc_aot_status PREFIX_shade_batch(const PREFIX_draw *draw, PREFIX_scratch *scratch,
                                                  PREFIX_batch *batch) {
    const uint32_t count = batch->coverage ? GLSLC_AOT_LANES - (uint32_t)__builtin_clzll(batch->coverage) : 0;
    const glslc_aot_batch_job job = {batch->inputs[0],    batch->alive,       batch->coverage, count,
                                     batch->primitive_id, batch->front_facing};
    const glslc_aot_status status = PREFIX_run(draw, scratch, MACRO_ENTRY_BATCH, &job);
    for (uint32_t n = 0; MACRO_DISCARDS && n < count; n++) {
        batch->coverage &= ~((uint64_t)!batch->alive[n] << n);
    }
    return status;
}

// Needs: compute
/* Runs work groups `first` up to `end` of a dispatch, numbered along x, then y, then z. Threads can run different
 * parts at once. */
static inline glslc_aot_status PREFIX_dispatch_part(const PREFIX_draw *draw, PREFIX_scratch *scratch,
                                                    const uint32_t counts[3], uint64_t first, uint64_t end) {
    const glslc_aot_kernel *kernel = &draw->kernels[MACRO_ENTRY_COMPUTE];
    const void *context = PREFIX_get_context(draw, scratch, MACRO_ENTRY_COMPUTE);
    glslc_aot_status status = GLSLC_AOT_OK;
    while (first < end && status == GLSLC_AOT_OK) {
        const uint64_t row = first / counts[0];
        const uint32_t x = (uint32_t)(first % counts[0]);
        const uint32_t most = glslc_aot_min(MACRO_GROUPS_AT_ONCE, counts[0] - x);
        const uint32_t groups = end - first < most ? (uint32_t)(end - first) : most;
        const glslc_aot_compute_job job = {scratch->shared,
                                           {x, (uint32_t)(row % counts[1]), (uint32_t)(row / counts[1])},
                                           {counts[0], counts[1], counts[2]},
                                           0,
                                           groups * MACRO_GROUP_LANES};
        memset(scratch->shared, 0, sizeof scratch->shared);
        if (*draw->cancel) {
            return GLSLC_AOT_CANCELLED;
        }
        status = MACRO_HAS_BARRIERS ? glslc_aot_take_turns(kernel, context, job, scratch->frames, scratch->ended)
                                    : kernel->run(context, &job, scratch->frames);
        first += groups;
    }
    return status;
}

/* Runs so many work groups along each axis. */
static inline glslc_aot_status PREFIX_dispatch(const PREFIX_draw *draw, PREFIX_scratch *scratch, uint32_t x, uint32_t y,
                                               uint32_t z) {
    const uint32_t counts[3] = {x, y, z};
    return PREFIX_dispatch_part(draw, scratch, counts, 0, (uint64_t)x * y * z);
}

/* What the headers of all shaders share. Unlike the library, none of this checks the sizes of your memory. */

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum glslc_aot_status {
    GLSLC_AOT_OK = 0,
    GLSLC_AOT_WAITING = 1, /* At a barrier. Only kernels return this. */
    GLSLC_AOT_CANCELLED = 2,
    GLSLC_AOT_UNSUPPORTED_CPU = 3,
    GLSLC_AOT_UNBOUND = 4 /* The shader uses a texture or a buffer that is missing or too small. */
} glslc_aot_status;

enum {
    GLSLC_AOT_LANES = 64, /* The fragments in a batch, and the vertices that are stored at once. */
    GLSLC_AOT_QUAD_GROUP = 16,
    GLSLC_AOT_LEVELS = 16,
    GLSLC_AOT_DEPTH = 8, /* Surfaces 0 to 7 are the colours. */
    GLSLC_AOT_STENCIL = 9,
    GLSLC_AOT_SURFACES = 10
};

/* A texture or an image. Texel (x, y, z) of level n is at
 *     texels + offsets[n] + z * layer_strides[n] + y * row_strides[n] + x * texel size,
 * less than 2 GiB from `texels`. z counts slices, layers or faces. Two neighbouring texels may be read at once, so a
 * texture that is one texel wide needs four readable bytes after its last texel, and no later level has offset 0. */
typedef struct glslc_aot_texture {
    const void *texels;
    /* For the format `callback`: the four rows of `lanes` words hold x, y, z and the level, and receive red, green,
     * blue and alpha. Idle lanes hold anything. `texels` is passed on, and must not be null. */
    void (*callback)(const void *texels, uint32_t *rows, uint32_t lanes);
    uint32_t size[3]; /* Of level 0: from 1 to 16384 each. */
    uint32_t levels;
    union {
        float floats[4];
        uint32_t integers[4];
    } border;
    float lod_bias;
    float min_lod;
    float max_lod; /* Zero stands for no limit. */
    uint32_t reserved;
    uint32_t offsets[GLSLC_AOT_LEVELS];
    uint32_t row_strides[GLSLC_AOT_LEVELS];
    uint32_t layer_strides[GLSLC_AOT_LEVELS];
} glslc_aot_texture;

/* A block's memory: aligned to 4 bytes, and less than 2 GiB. */
typedef struct glslc_aot_buffer {
    const void *memory;
    uint32_t bytes;
} glslc_aot_buffer;

/* Row 0 is the first in memory, and has the lowest gl_FragCoord.y. */
typedef struct glslc_aot_rect {
    uint32_t x, y, width, height;
} glslc_aot_rect;

/* Less than 2 GiB of pixels. The stride is in bytes. */
typedef struct glslc_aot_surface {
    void *pixels;
    uint32_t stride;
} glslc_aot_surface;

typedef struct glslc_aot_framebuffer {
    uint32_t width, height;
    glslc_aot_surface surfaces[GLSLC_AOT_SURFACES];
} glslc_aot_framebuffer;

/* Two by two pixels, at even coordinates. Bits 0 to 3 of the coverage stand for (0, 0), (1, 0), (0, 1) and (1, 1). */
typedef struct glslc_aot_quad {
    uint32_t x, y, coverage, primitive;
} glslc_aot_quad;

/* The values of one vertex input: less than 2 GiB. With a stride of 0, every vertex gets the first. */
typedef struct glslc_aot_attribute {
    const void *values;
    uint32_t stride;
} glslc_aot_attribute;

/* Window x, y and depth, and the reciprocal of gl_Position.w. */
typedef struct glslc_aot_corner {
    float x, y, depth, inverse_w;
} glslc_aot_corner;

typedef struct glslc_aot_destination {
    const glslc_aot_surface *surfaces;
    glslc_aot_rect region;
    uint32_t height;
} glslc_aot_destination;

typedef struct glslc_aot_rectangle_job {
    glslc_aot_destination destination;
    const float *primitive;
} glslc_aot_rectangle_job;

typedef struct glslc_aot_quads_job {
    glslc_aot_destination destination;
    const float *primitives;
    glslc_aot_quad *quads;
    uint32_t last_primitive, count;
} glslc_aot_quads_job;

typedef struct glslc_aot_batch_job {
    const float *inputs;
    void *outputs;
    uint64_t coverage;
    uint32_t count, primitive_id, front_facing;
} glslc_aot_batch_job;

typedef struct glslc_aot_vertex_job {
    const glslc_aot_attribute *attributes; /* One for each vertex input, in the order of their constants. */
    float *vertices;                       /* With room for `count` rounded up to a multiple of GLSLC_AOT_LANES. */
    const uint32_t *indices; /* If `is_indexed`, the vertices to shade. Otherwise they start at `first`. */
    uint32_t is_indexed, first, count;
    uint32_t instance_id, base_vertex, base_instance, draw_id;
} glslc_aot_vertex_job;

typedef struct glslc_aot_compute_job {
    void *shared;
    uint32_t first_group[3], group_counts[3];
    uint32_t start, end;
} glslc_aot_compute_job;

typedef glslc_aot_status glslc_aot_function(const void *context, const void *job, void *scratch);

typedef struct glslc_aot_kernel {
    glslc_aot_function *prepare;
    glslc_aot_function *run;
    uint32_t lanes;
    uint32_t frame_bytes;
} glslc_aot_kernel;

static inline bool glslc_aot_has_avx512(void) {
    return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq");
}

static inline bool glslc_aot_has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

/* A two-dimensional texture of one level, whose rows are `row_stride` bytes apart. */
static inline glslc_aot_texture glslc_aot_texture_2d(const void *texels, uint32_t width, uint32_t height,
                                                     uint32_t row_stride) {
    glslc_aot_texture texture;
    memset(&texture, 0, sizeof texture);
    texture.texels = texels;
    texture.size[0] = width;
    texture.size[1] = height;
    texture.size[2] = 1;
    texture.levels = 1;
    texture.min_lod = -1000.0F;
    texture.row_strides[0] = height > 1 ? row_stride : 0;
    return texture;
}

static inline bool glslc_aot_texture_is_bound(const glslc_aot_texture *texture) {
    return texture->texels && texture->size[0] && texture->size[1] && texture->size[2] && texture->levels &&
           texture->levels <= GLSLC_AOT_LEVELS;
}

static inline uint32_t glslc_aot_min(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* False if no pixel of `area` lies in the framebuffer. */
static inline bool glslc_aot_aim(glslc_aot_destination *destination, const glslc_aot_framebuffer *framebuffer,
                                 glslc_aot_rect area) {
    area.width = glslc_aot_min(area.width, framebuffer->width - glslc_aot_min(area.x, framebuffer->width));
    area.height = glslc_aot_min(area.height, framebuffer->height - glslc_aot_min(area.y, framebuffer->height));
    destination->surfaces = framebuffer->surfaces;
    destination->region = area;
    destination->height = framebuffer->height;
    return area.width && area.height;
}

/* Fills in the words of a primitive that are not planes. */
static inline void glslc_aot_label(float *primitive, float x, float y, uint32_t id, bool front_facing) {
    const uint32_t words[2] = {id, front_facing};
    primitive[0] = x - 0.5F;
    primitive[1] = y - 0.5F;
    memcpy(primitive + 4, words, sizeof words);
}

/* Each four interpolated words of a vertex make three rows: their values at the first corner, and their steps in x and
 * in y. Flat words follow as they are. Words up to `smooth_end` are divided by gl_Position.w. */
static inline void glslc_aot_planes(float *primitive, const glslc_aot_corner corners[3], const float *const vertices[3],
                                    size_t smooth_end, size_t flat_start, size_t words) {
    const float x1 = corners[1].x - corners[0].x, y1 = corners[1].y - corners[0].y;
    const float x2 = corners[2].x - corners[0].x, y2 = corners[2].y - corners[0].y;
    const float scale = 1.0F / (float)((double)x1 * (double)y2 - (double)x2 * (double)y1);
    for (size_t word = 2; word < flat_start; word++) {
        float at[3];
        for (int n = 0; n < 3; n++) {
            const float weight = word < smooth_end ? corners[n].inverse_w : 1.0F;
            at[n] = word == 2 ? corners[n].depth : word == 3 ? corners[n].inverse_w : vertices[n][word] * weight;
        }
        float *plane = primitive + word / 4 * 12 + word % 4;
        plane[0] = at[0];
        plane[4] = (at[1] - at[0]) * (y2 * scale) + (at[2] - at[0]) * (-y1 * scale);
        plane[8] = (at[1] - at[0]) * (-x2 * scale) + (at[2] - at[0]) * (x1 * scale);
    }
    memcpy(primitive + 3 * flat_start, vertices[2] + flat_start, (words - flat_start) * sizeof(float));
}

/* Runs each batch of a work group up to its next barrier, in turn, until all have ended. */
static inline glslc_aot_status glslc_aot_take_turns(const glslc_aot_kernel *kernel, const void *context,
                                                    glslc_aot_compute_job job, unsigned char *frames, bool *ended) {
    const uint32_t invocations = job.end, batches = (invocations + kernel->lanes - 1) / kernel->lanes;
    for (uint32_t batch = 0; batch < batches; batch++) {
        memset(frames + (size_t)batch * kernel->frame_bytes, 0, sizeof(void *));
        ended[batch] = false;
    }
    for (uint32_t batch = 0, left = batches; left > 0; batch = batch + 1 < batches ? batch + 1 : 0) {
        if (!ended[batch]) {
            job.start = batch * kernel->lanes;
            job.end = glslc_aot_min(invocations, job.start + kernel->lanes);
            const glslc_aot_status status = kernel->run(context, &job, frames + (size_t)batch * kernel->frame_bytes);
            if (status == GLSLC_AOT_CANCELLED) {
                return status;
            }
            ended[batch] = status == GLSLC_AOT_OK;
            left -= ended[batch];
        }
    }
    return GLSLC_AOT_OK;
}

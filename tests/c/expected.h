/* What the shaders in this directory are given and must give, through either way of running them from C. */

#ifndef EXPECTED_H
#define EXPECTED_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)

static inline void expect(bool holds, const char *text, const char *file, int line) {
    if (!holds) {
        (void)fprintf(stderr, "%s:%d: expected %s\n", file, line, text);
        exit(1);
    }
}

enum { SIDE = 8, HOLE = 2, QUADS = 16, GROUPS = 6 };

/* One triangle that covers the target. */
static const float POSITIONS[3][2] = {{-1, -1}, {3, -1}, {-1, 3}};
static const uint8_t TEXELS[2][2][4] = {{{10, 0, 0, 0}, {20, 0, 0, 0}}, {{30, 0, 0, 0}, {40, 0, 0, 0}}};

typedef struct Target {
    uint8_t colors[SIDE][SIDE][4];
    float depths[SIDE][SIDE];
} Target;

static inline void clear(Target *target) {
    for (int n = 0; n < SIDE * SIDE; n++) {
        target->depths[n / SIDE][n % SIDE] = 1;
        for (int channel = 0; channel < 4; channel++) {
            target->colors[n / SIDE][n % SIDE][channel] = 0;
        }
    }
}

/* Rows from `rows` on are untouched. */
static inline void expect_scene(const Target *target, int rows, int light) {
    for (int n = 0; n < SIDE * SIDE; n++) {
        const int x = n % SIDE, y = n / SIDE;
        const uint8_t *pixel = target->colors[y][x];
        if (x == HOLE || y >= rows) {
            EXPECT(pixel[0] == 0 && target->depths[y][x] == 1);
        } else {
            EXPECT(pixel[0] == TEXELS[y / 4][x / 4][0] && pixel[1] == light && pixel[2] == 12);
            EXPECT(pixel[3] == (y < 4 ? 0 : 255) && target->depths[y][x] == 0.5F);
        }
    }
}

static inline void expect_sums(const uint32_t sums[GROUPS], const uint32_t marks[GROUPS], uint32_t invocations) {
    EXPECT(invocations == 100 * GROUPS);
    for (uint32_t group = 0; group < GROUPS; group++) {
        EXPECT(sums[group] == 4950 + 100 * group && marks[group] == group);
    }
}

#endif

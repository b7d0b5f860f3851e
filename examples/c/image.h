/* What the two C examples draw with, and how they write the result. */

#ifndef IMAGE_H
#define IMAGE_H

#include <stdint.h>
#include <stdio.h>

enum { SIZE = 256 };

static const uint8_t TILE[2][2][4] = {{{255, 128, 0, 255}, {20, 20, 60, 255}},
                                      {{20, 20, 60, 255}, {255, 255, 255, 255}}};

/* Writes a PPM file, whose rows go from the top down, to standard output. Gives an exit status. */
static inline int write_image(uint8_t pixels[SIZE][SIZE][4]) {
    printf("P6 %d %d 255\n", SIZE, SIZE);
    for (int y = SIZE - 1; y >= 0; y--) {
        for (int x = 0; x < SIZE; x++) {
            (void)fwrite(pixels[y][x], 1, 3, stdout);
        }
    }
    return fflush(stdout) != 0 || ferror(stdout);
}

#endif

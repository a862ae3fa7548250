/* Asking for memory before it is needed. */
#ifndef MMULT_PARTS_PREFETCH_H
#define MMULT_PARTS_PREFETCH_H

#include "mmult.h"

enum { LINE = 8 }; /* doubles in a cache line */

INLINE void prefetch_tile(int rows, int columns, const double *c, int ldc)
{
    for (int j = 0; j < columns; j++) {
        for (int i = 0; i < rows; i += LINE)
            __builtin_prefetch(&C(i, j));
        __builtin_prefetch(&C(rows - 1, j)); /* A column may begin anywhere in a line. */
    }
}

#endif

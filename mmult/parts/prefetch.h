/* Asking for memory before it is needed. */
#ifndef MMULT_PARTS_PREFETCH_H
#define MMULT_PARTS_PREFETCH_H

#include "../mmult.h"

#include <stdint.h>

enum { LINE = 8 }; /* doubles in a cache line */

/* The address may lie outside any array: a prefetch never faults, though C forbids such a pointer. */
INLINE void prefetch(const double *base, ptrdiff_t doubles_ahead)
{
    const uintptr_t address = (uintptr_t)base + (uintptr_t)doubles_ahead * sizeof(double);
    __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

INLINE void prefetch_tile(int rows, int columns, const double *c, int ldc)
{
    for (int j = 0; j < columns; j++) {
        for (int i = 0; i < rows; i += LINE)
            __builtin_prefetch(&C(i, j));
        __builtin_prefetch(&C(rows - 1, j)); /* A column may begin anywhere in a line. */
    }
}

#endif

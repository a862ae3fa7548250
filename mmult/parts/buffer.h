/* Memory for packed copies. */
#ifndef MMULT_PARTS_BUFFER_H
#define MMULT_PARTS_BUFFER_H

#include <stdio.h>
#include <stdlib.h>

/* Starts on a cache line, so that no vector straddles two. Release it with free. */
static inline double *new_buffer(int rows, int columns)
{
    const size_t lines = (size_t)rows * (size_t)columns / 8 + 1;
    double *buffer = aligned_alloc(64, 64 * lines);
    if (!buffer) {
        perror("MY_MMult: no memory for a packing buffer");
        abort(); /* The contract has no way to report failure. */
    }
    return buffer;
}

#endif

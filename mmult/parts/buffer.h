/* Memory for packed copies. */
#ifndef MMULT_PARTS_BUFFER_H
#define MMULT_PARTS_BUFFER_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct buffer {
    double *data; /* starts on a cache line, so that no vector straddles two */
    void *block;  /* what to free */
};

/* Unlike aligned_alloc, malloc tends to return the last call's block, which is still in the cache. */
static inline struct buffer new_buffer(size_t doubles)
{
    char *block = malloc(doubles * sizeof(double) + 64);
    if (!block) {
        perror("MY_MMult: no memory for a packing buffer");
        abort(); /* The contract has no way to report failure. */
    }
    return (struct buffer){(double *)(block + 64 - (uintptr_t)block % 64), block};
}

#endif

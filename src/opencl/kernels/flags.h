/* What a product does besides C = alpha A B + beta C. The host and the kernels both read this file. */
#ifndef MMULT_OPENCL_FLAGS_H
#define MMULT_OPENCL_FLAGS_H

enum product_flag {
    CONJUGATE_A = 1,
    CONJUGATE_B = 2,
    ONLY_UPPER = 4,
    ONLY_LOWER = 8,
    REAL_DIAGONAL = 16,
    ADD_SWAPPED = 32, /* adds a second term, in which A and B have changed places: SYR2K */
};

#endif

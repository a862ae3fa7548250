/* MMult14: tensor cores from OpenCL.
 *
 * The kernel is the library's. MMult14.c gives its tile sizes, or else asks for MMult13's kernels. Read the
 * files from the bottom up: the pipeline, the copies, a warp's patch of C, and the instructions. */
#ifndef STAGES
#include "MMult13.cl"
#else

#define REAL_BYTES 8
#define PARTS 1
#include "src/opencl/kernels/numbers.cl"
#include "src/opencl/kernels/ptx.cl"

#include "src/opencl/kernels/flags.h"
#include "src/opencl/kernels/product.cl"

#define TERMS 1
#define A_ALONG_K 0
#define B_ALONG_K 1 /* A column of B is contiguous, and p counts down it. */
#include "src/opencl/kernels/patch_f64.cl"
#include "src/opencl/kernels/stream.cl"
#include "src/opencl/kernels/tensor.cl"

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(int m, int n, int k,
                                                                        global const double *a, int lda,
                                                                        global const double *b, int ldb,
                                                                        global double *c, int ldc)
{
    local struct tiles tiles;
    const struct product product = {m,      n,         k, .alpha = 1, .beta = 1, .a = {a, lda}, .b = {b, ldb},
                                    .c = c, .ldc = ldc};
    multiply_block(&product, &tiles);
}

#endif

/* MMult13: pad and transpose first; a double-buffered, tunable, portable kernel.
 *
 * The kernels are the library's, and this file only chooses their parameters. MMult13.c gives the tile
 * sizes, since it must pad to them. The idea is in portable.cl. */
#define REAL_BYTES 8
#define PARTS 1
#include "src/opencl/kernels/numbers.cl"

#define PADS 1
#define ROWS GROUP_SIDE
#define COLUMNS GROUP_SIDE
#define REPEAT 1
#include "src/opencl/kernels/copy.cl"

#define SIDE GROUP_SIDE
#define STRIP GROUP_SIDE
#include "src/opencl/kernels/transpose.cl"

#include "src/opencl/kernels/flags.h"
#include "src/opencl/kernels/product.cl"

#define A_WIDTH 2
#define B_WIDTH 2
#include "src/opencl/kernels/portable.cl"

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(int m, int n, int k,
                                                                        global const double *a, int lda,
                                                                        global const double *bt, int ldbt,
                                                                        global double *c, int ldc)
{
    local struct tiles tiles;
    const struct product product = {
        m, n, k, .alpha = 1, .beta = 1, .a = {a, lda}, .b = {bt, ldbt}, .c = c, .ldc = ldc};
    multiply_block(&product, &tiles);
}

/* MMult12: register tiles and vector loads.
 *
 * MMult11 reads two numbers from local memory for each multiply-add, and local memory cannot keep up.
 * Here a work-item holds a 4×4 tile of C in registers, as MMult3 did, so 8 numbers feed 16
 * multiply-adds. The kernel is in MMult12.cl. */
#include "parts/opencl.h"

int MY_MMult_cl(cl_command_queue queue, int m, int n, int k, cl_mem a, int lda, cl_mem b, int ldb, cl_mem c,
                int ldc)
{
    const int side = group_side(queue), block = 4 * side;
    const struct grid grid = {.groups = {pieces(m, block), pieces(n, block)}, .items = {side, side}};
    return LAUNCH(queue, step_kernel(queue, "multiply", ""), grid, ARG(m), ARG(n), ARG(k), ARG(a), ARG(lda),
                  ARG(b), ARG(ldb), ARG(c), ARG(ldc));
}

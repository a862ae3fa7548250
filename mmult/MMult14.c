/* MMult14: tensor cores from OpenCL.
 *
 * MMult13 is near the limit of the GPU's ordinary multiply-add units. Its tensor cores are twice as fast,
 * but OpenCL has no word for them, so this kernel speaks PTX, NVIDIA's assembly language. It reads A and B
 * where they lie, because its copy instruction can fill edges with zeros. It is libmmult_cl's. */
#include "parts/opencl.h"

#include <stdio.h>

/* MMult13, under another name, for devices without tensor cores. */
static __typeof__(MY_MMult_cl) multiply_portably;
#define MY_MMult_cl multiply_portably
#include "MMult13.c" // NOLINT(bugprone-suspicious-include)
#undef MY_MMult_cl

/* A square block for each work-group, shared among warps of 32 work-items. */
struct tiling {
    int block, warp_rows, warp_columns, depth, stages;
};

/* The first needs 104 KiB of local memory. Hopper's driver grants that, though it promises only 48. */
static const struct tiling tilings[] = {{128, 64, 32, 16, 3}, {64, 32, 32, 8, 4}};

static int multiply_tiled(cl_command_queue queue, struct tiling tiling, int m, int n, int k, cl_mem a,
                          int lda, cl_mem b, int ldb, cl_mem c, int ldc)
{
    /* Two doubles can be copied at once only if every column starts at a multiple of 16 bytes. */
    const int chunk_bytes = lda % 2 == 0 && ldb % 2 == 0 ? 16 : 8;
    char options[128];
    snprintf(options, sizeof options, "-DMC=%d -DNC=%d -DMR=%d -DNR=%d -DKC=%d -DSTAGES=%d -DCHUNK_BYTES=%d",
             tiling.block, tiling.block, tiling.warp_rows, tiling.warp_columns, tiling.depth, tiling.stages,
             chunk_bytes);
    cl_kernel kernel = optional_step_kernel(queue, "multiply", options);
    if (!kernel)
        return CL_BUILD_PROGRAM_FAILURE;

    const int warps = tiling.block / tiling.warp_rows * (tiling.block / tiling.warp_columns);
    const struct grid grid = {.groups = {pieces(m, tiling.block) * pieces(n, tiling.block), 1},
                              .items = {32 * warps, 1}};
    return LAUNCH(queue, kernel, grid, ARG(m), ARG(n), ARG(k), ARG(a), ARG(lda), ARG(b), ARG(ldb), ARG(c),
                  ARG(ldc));
}

int MY_MMult_cl(cl_command_queue queue, int m, int n, int k, cl_mem a, int lda, cl_mem b, int ldb, cl_mem c,
                int ldc)
{
    for (size_t t = 0; t < sizeof tilings / sizeof *tilings && has_tensor_cores(queue); t++)
        if (multiply_tiled(queue, tilings[t], m, n, k, a, lda, b, ldb, c, ldc) == CL_SUCCESS)
            return CL_SUCCESS;

    static bool said;
    if (!said)
        fputs("MMult14: this device has no fp64 tensor cores that OpenCL can reach, so it runs MMult13's "
              "kernel.\n",
              stderr);
    said = true;
    return multiply_portably(queue, m, n, k, a, lda, b, ldb, c, ldc);
}

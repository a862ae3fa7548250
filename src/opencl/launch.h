/* Setting a kernel's arguments and enqueueing it. */
#ifndef MMULT_OPENCL_LAUNCH_H
#define MMULT_OPENCL_LAUNCH_H

#include "src/opencl/kernel.h"

/* Where a call's kernels go. Unless `last` is NULL, each waits for the event there, if any, and leaves its
 * own in its place. That orders them on an out-of-order queue too, with no wait on the host. */
struct chain {
    cl_command_queue queue;
    cl_event *last;
};

/* One launch, which leaves out the product's add_adjoint. */
int launch_gemm(struct chain chain, const struct kernel *kernel, const struct product *product);

/* What copy, pad, transpose and pad-transpose do: `count` matrices of rows×columns become tight ones of
 * to_rows×to_columns. */
struct move {
    struct matrix from;
    size_t rows, columns, count;
    cl_mem to;
    size_t to_rows, to_columns;
};

int launch_move(struct chain chain, const struct kernel *kernel, const struct move *move);

#endif

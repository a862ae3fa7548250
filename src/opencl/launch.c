#include "src/opencl/launch.h"

#define MATRIX(x) BUFFER((x).buffer), LONG((x).offset), LONG((x).ld)

static size_t groups_for(const struct kernel *kernel, size_t rows, size_t columns)
{
    return ceil_div(rows, (size_t)kernel->shape.rows) * ceil_div(columns, (size_t)kernel->shape.columns);
}

int launch_kernel(struct chain chain, cl_kernel kernel, size_t groups, size_t items,
                  const struct argument *arguments)
{
    for (cl_uint i = 0; arguments[i].size; i++) {
        const cl_int status = clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value);
        if (status != CL_SUCCESS)
            return status;
    }

    const size_t all_items = groups * items;
    cl_event before = chain.last ? *chain.last : NULL, after = NULL;
    const cl_int status =
        clEnqueueNDRangeKernel(chain.queue, kernel, 1, NULL, &all_items, &items, before != NULL,
                               before ? &before : NULL, chain.last ? &after : NULL);
    if (status == CL_SUCCESS && chain.last) {
        if (before)
            clReleaseEvent(before);
        *chain.last = after;
    }
    return status;
}

static int launch(struct chain chain, const struct kernel *kernel, size_t groups_each, size_t count,
                  const struct argument *arguments)
{
    if (groups_each > LARGEST_DIMENSION / count)
        return MMULT_CL_TOO_LARGE;
    return launch_kernel(chain, kernel->handle, groups_each * count, (size_t)kernel->shape.items, arguments);
}

/* A scalar as the kernels' `number`. */
union number {
    cl_double doubles[2];
    cl_float floats[2];
};

static struct argument number_argument(union number *storage, struct scalar x, enum precision precision)
{
    const bool doubles = real_bytes_of(precision) == 8;
    *storage = doubles ? (union number){.doubles = {x.re, x.im}}
                       : (union number){.floats = {(float)x.re, (float)x.im}};
    return (struct argument){(doubles ? sizeof(cl_double) : sizeof(cl_float)) * (size_t)parts_of(precision),
                             storage};
}

size_t scratch_bytes(const struct gemm_launch *gemm, const struct product *product)
{
    enum { MAP_BYTES = 128, MAPS = 3 }; /* as in kernels/wgmma_tiles.cl */
    const size_t partials = partial_bytes(product, gemm->kernel->shape, gemm->split);
    return gemm->kernel->recipe.kind == WGMMA
               ? rounded_up(partials, MAP_BYTES) + gemm->groups * MAPS * MAP_BYTES
               : partials;
}

size_t counter_bytes(const struct gemm_launch *gemm)
{
    return gemm->split.fused_reduction ? gemm->split.split_blocks * sizeof(cl_uint) : 0;
}

static size_t reduction_groups(const struct gemm_launch *gemm, const struct product *product)
{
    const struct kernel *kernel = gemm->reduce;
    const int width = kernel->shape.items / (kernel->recipe.variant & MANY_SPLITS ? SPLIT_LANES : 1);
    return gemm->split.split_blocks * ceil_div(partials_each(product, gemm->kernel->shape), (size_t)width);
}

int launch_gemm(struct chain chain, const struct gemm_launch *gemm, const struct product *product,
                struct scratch scratch)
{
    const struct group_shape shape = gemm->kernel->shape;
    const size_t blocks = blocks_each(product, shape);
    if (blocks > LARGEST_DIMENSION / product->count)
        return MMULT_CL_TOO_LARGE;
    if (!gemm->split.fused_reduction)
        scratch.counters = NULL;
    union number alpha, beta;
    const struct argument arguments[] = {BUFFER(product->only_if),
                                         INT(product->m),
                                         INT(product->n),
                                         INT(product->k),
                                         INT(product->flags),
                                         number_argument(&alpha, product->alpha, product->precision),
                                         number_argument(&beta, product->beta, product->precision),
                                         MATRIX(product->a),
                                         MATRIX(product->b),
                                         MATRIX(product->c),
                                         LONG(product->a.stride),
                                         LONG(product->b.stride),
                                         LONG(product->c.stride),
                                         BUFFER(scratch.partials),
                                         BUFFER(scratch.counters),
                                         INT(product->a.k_major),
                                         INT(product->b.k_major),
                                         INT(shape.rows),
                                         INT(shape.columns),
                                         INT(blocks),
                                         INT(gemm->split.whole_blocks),
                                         INT(gemm->split.split_blocks),
                                         INT(gemm->split.splits),
                                         INT(gemm->split.depth),
                                         {0, NULL}};
    const int status = launch(chain, gemm->kernel, gemm->groups, 1, arguments);
    if (status != MMULT_CL_SUCCESS || !gemm->reduce)
        return status;
    return launch(chain, gemm->reduce, reduction_groups(gemm, product), 1, arguments);
}

int launch_move(struct chain chain, const struct kernel *kernel, const struct move *move)
{
    const struct argument arguments[] = {INT(move->rows),         INT(move->columns), MATRIX(move->from),
                                         LONG(move->from.stride), BUFFER(move->to),   INT(move->to_rows),
                                         INT(move->to_columns),   {0, NULL}};
    const size_t groups = kernel->recipe.variant & IN_CHUNKS
                              ? ceil_div(move->to_rows / 8 * move->to_columns,
                                         (size_t)kernel->shape.rows * (size_t)kernel->shape.columns)
                              : groups_for(kernel, move->to_rows, move->to_columns);
    return launch(chain, kernel, groups, move->count, arguments);
}

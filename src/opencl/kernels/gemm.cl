/* The library's entry to whichever file before this one defined run_tasks. The grid has one dimension.
 *
 * What every launch needs comes first, in two lines of NVIDIA's constant cache. Each further line that a
 * kernel reads is one more miss before it can start. */

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
gemm(global const int *only_if, int m, int n, int k, int flags, number alpha, number beta,
     global const stored *a, long a_offset, long lda, global const stored *b, long b_offset, long ldb,
     global stored *c, long c_offset, long ldc, long a_stride, long b_stride, long c_stride,
     global number *scratch, global uint *arrivals, int a_k_major, int b_k_major, int rows, int columns,
     int blocks_each, int whole_blocks, int split_blocks, int splits, int depth)
{
    local struct tiles tiles;
    /* PoCL 3.1 miscompiles a branch around a barrier, so only the kernels for NVIDIA return here. */
    const bool skipped = only_if && !*only_if;
#ifdef USES_PTX
    if (skipped)
        return;
    flags &= ~SKIPPED; /* so that the compiler drops the tests for it */
#endif
    const struct product first = {
        .m = m,
        .n = n,
        .k = k,
        .alpha = alpha,
        .beta = beta,
        .a = {a + a_offset * PARTS, lda, a_k_major},
        .b = {b + b_offset * PARTS, ldb, b_k_major},
        .c = c + c_offset * PARTS,
        .ldc = ldc,
        .flags = skipped ? SKIPPED : flags,
    };
    const struct schedule schedule = {first,   a_stride,    b_stride,     c_stride,     rows,
                                      columns, blocks_each, whole_blocks, split_blocks, splits,
                                      depth,   scratch,     arrivals};
    run_tasks(&schedule, &tiles);
}

/* The library's entry to whichever GEMM kernel file came before this one. The grid has one dimension:
 * the blocks of a batch's first product, then those of its second, and so on. */

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
gemm(int m, int n, int k, number alpha, number beta, int flags, int groups_each, global const stored *a,
     long a_offset, long lda, long a_stride, int a_along_k, global const stored *b, long b_offset, long ldb,
     long b_stride, int b_along_k, global stored *c, long c_offset, long ldc, long c_stride)
{
    local struct tiles tiles;
    const int index = (uint)get_group_id(0) / groups_each;
    const struct product product = {
        .m = m,
        .n = n,
        .k = k,
        .alpha = alpha,
        .beta = beta,
        .a = {a + (a_offset + index * a_stride) * PARTS, lda, a_along_k},
        .b = {b + (b_offset + index * b_stride) * PARTS, ldb, b_along_k},
        .c = c + (c_offset + index * c_stride) * PARTS,
        .ldc = ldc,
        .flags = flags,
        .batch_groups = index * groups_each,
    };
    multiply_block(&product, &tiles);
}

/* MMult2: reuse, with several columns of C for each pass over A.
 *
 * MMult1 reads all of A once for every column of C. Here each element of A, once loaded, serves NR
 * columns, so A is read NR times less often. That alone would leave a store for every multiply-add,
 * and stores are as scarce as loads, so the pass takes A's columns KR at a time. */
#define MMULT_SCALAR /* built with auto-vectorisation and loop interchange off */
#include "mmult.h"

enum { NR = 4, KR = 2 };

/* Adds `depth` columns of A, weighted by B, to each of `columns` columns of C. */
INLINE void add_columns(int m, int columns, int depth, const double *restrict a, int lda,
                        const double *restrict b, int ldb, double *restrict c, int ldc)
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < columns; j++)
            for (int p = 0; p < depth; p++)
                C(i, j) += A(i, p) * B(p, j);
}

INLINE void pass_over_a(int m, int columns, int k, const double *a, int lda, const double *b, int ldb,
                        double *c, int ldc)
{
    int p = 0;
    for (; p + KR <= k; p += KR)
        add_columns(m, columns, KR, &A(0, p), lda, &B(p, 0), ldb, c, ldc);
    for (; p < k; p++)
        add_columns(m, columns, 1, &A(0, p), lda, &B(p, 0), ldb, c, ldc);
}

void MY_MMult(int m, int n, int k, double *a, int lda, double *b, int ldb, double *c, int ldc)
{
    int j = 0;
    for (; j + NR <= n; j += NR)
        pass_over_a(m, NR, k, a, lda, &B(0, j), ldb, &C(0, j), ldc);
    for (; j < n; j++)
        pass_over_a(m, 1, k, a, lda, &B(0, j), ldb, &C(0, j), ldc);
}

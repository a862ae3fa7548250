/* MMult2: reuse, with several columns of C for each pass over A.
 *
 * MMult1 reads all of A once for every column of C. Here each element of A, once loaded, serves NR
 * columns, so A is read NR times less often. */
#define MMULT_SCALAR /* built with auto-vectorisation and loop interchange off */
#include "mmult.h"

enum { NR = 4 };

/* One pass over A updates `columns` columns of C. */
INLINE void update_columns(int m, int columns, int k, const double *a, int lda, const double *b, int ldb,
                           double *c, int ldc)
{
    for (int p = 0; p < k; p++) {
        double b_p[NR];
        for (int j = 0; j < columns; j++)
            b_p[j] = B(p, j);
        for (int i = 0; i < m; i++) {
            const double a_ip = A(i, p);
            for (int j = 0; j < columns; j++)
                C(i, j) += a_ip * b_p[j];
        }
    }
}

void MY_MMult(int m, int n, int k, double *a, int lda, double *b, int ldb, double *c, int ldc)
{
    int j = 0;
    for (; j + NR <= n; j += NR)
        update_columns(m, NR, k, a, lda, &B(0, j), ldb, &C(0, j), ldc);
    for (; j < n; j++)
        update_columns(m, 1, k, a, lda, &B(0, j), ldb, &C(0, j), ldc);
}

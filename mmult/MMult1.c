/* MMult1: loop order, to walk memory at unit stride.
 *
 * MMult0's inner loop runs along a row of A, so it uses one double of each cache line that it fetches,
 * and every addition waits for the one before. With i innermost, it runs down a column of A and of C:
 * every byte of a line is used, and the additions are independent. */
#define MMULT_SCALAR /* built with auto-vectorisation and loop interchange off */
#include "mmult.h"

void MY_MMult(int m, int n, int k, double *a, int lda, double *b, int ldb, double *c, int ldc)
{
    for (int j = 0; j < n; j++)
        for (int p = 0; p < k; p++) {
            const double b_pj = B(p, j);
            for (int i = 0; i < m; i++)
                C(i, j) += A(i, p) * b_pj;
        }
}

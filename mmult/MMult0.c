/* MMult0: the three loops of the definition.
 *
 * Each element of C gains the dot product of a row of A and a column of B. */
#define MMULT_SCALAR /* built with auto-vectorisation and loop interchange off */
#include "mmult.h"

void MY_MMult(int m, int n, int k, double *a, int lda, double *b, int ldb, double *c, int ldc)
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int p = 0; p < k; p++)
                C(i, j) += A(i, p) * B(p, j);
}

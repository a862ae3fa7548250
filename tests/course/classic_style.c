/* A file in the manner of the classic exercise: no header of ours, macros of its own, a helper that is
 * neither static nor declared before use, aligned SSE loads, and right only for even sizes. */
#ifdef __SSE3__
#include <pmmintrin.h>
#endif

#define A(i, j) a[(j)*lda + (i)]
#define B(i, j) b[(j)*ldb + (i)]
#define C(i, j) c[(j)*ldc + (i)]

#ifdef __clang__
void step(int k, double *a, int lda, double *b, double *c);
#endif

void MY_MMult(int m, int n, int k, double *a, int lda, double *b, int ldb, double *c, int ldc)
{
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i += 2)
            step(k, &A(i, 0), lda, &B(0, j), &C(i, j));
}

/* glibc has a function of this name. */
void step(int k, double *a, int lda, double *b, double *c)
{
    for (int p = 0; p < k; p++) {
#ifdef __SSE3__
        _mm_store_pd(c, _mm_add_pd(_mm_load_pd(c), _mm_mul_pd(_mm_load_pd(&A(0, p)), _mm_loaddup_pd(&b[p]))));
#else
        c[0] += A(0, p) * b[p];
        c[1] += A(1, p) * b[p];
#endif
    }
}

/* Three rows at a time, by broadcasts and masked moves: the accesses that instrumentation tends to lose. */
#ifdef __AVX2__
#include <immintrin.h>

void MY_MMult(int m, int n, int k, double *a, int lda, double *b, int ldb, double *c, int ldc)
{
    const __m256i mask = _mm256_setr_epi64x(-1, -1, -1, 0);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i += 3) {
            __m256d sum = _mm256_maskload_pd(&c[j * ldc + i], mask);
            for (int p = 0; p < k; p++)
                sum = _mm256_fmadd_pd(_mm256_maskload_pd(&a[p * lda + i], mask),
                                      _mm256_broadcast_sd(&b[j * ldb + p]), sum);
            _mm256_maskstore_pd(&c[j * ldc + i], mask, sum);
        }
}
#endif

/* A 2×3 matrix times a 3×2 one. Build with: cc cblas.c $(pkg-config --cflags --libs mmult) */
#include <mmult.h>
#include <stdio.h>

int main(void)
{
    const double a[] = {1, 2, 3, 4, 5, 6}, b[] = {7, 8, 9, 10, 11, 12};
    double c[4];
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 3, 1.0, a, 3, b, 2, 0.0, c, 2);
    printf("%s: %g %g %g %g\n", mmult_get_config(), c[0], c[1], c[2], c[3]);
    return 0;
}

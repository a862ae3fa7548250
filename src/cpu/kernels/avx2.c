/* AVX2 with FMA. Of 16 registers, 12 hold the tile, 2 a column of A and 1 an element of B. */
#define VECTOR_BYTES 32
enum { MV = 2, NR = 6 };
#define KERNEL_NAME TYPED(avx2)

#include "src/cpu/kernels/template.h"

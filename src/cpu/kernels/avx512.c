/* AVX-512. Of 32 registers, 24 hold the tile, 4 a column of A and 1 an element of B. */
#define VECTOR_BYTES 64
enum { MV = 4, NR = 6 };
#define KERNEL_NAME TYPED(avx512)

#include "src/cpu/kernels/template.h"

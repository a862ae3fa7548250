/* AVX-512 with a tile of three vectors by eight columns, for where that makes fewer strips. */
#define VECTOR_BYTES 64
enum { MV = 3, NR = 8 };
#define KERNEL_NAME TYPED(avx512_wide)

#include "src/cpu/kernels/template.h"

/* NEON. Of 32 registers, 20 hold the tile, 4 a column of A and 5 a row of B. */
#define VECTOR_BYTES 16
enum { MV = 4, NR = 5 };
#define KERNEL_NAME TYPED(neon)

#include "src/cpu/kernels/template.h"

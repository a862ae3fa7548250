/* Any processor: SSE2 on x86-64. Without FMA a product needs a register too, so the tile takes 8 of 16. */
#define VECTOR_BYTES 16
enum { MV = 2, NR = 4 };
#define KERNEL_NAME TYPED(generic)

#include "src/cpu/kernels/template.h"

/* One lane, for a C with fewer rows than the narrowest vector. */
#define VECTOR_BYTES sizeof(real)
enum { MV = 3, NR = 4 };

#include "src/cpu/kernels/template.h"

const struct kernel TYPED(scalar) = KERNEL;

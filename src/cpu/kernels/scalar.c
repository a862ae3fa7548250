/* One lane, for a C with fewer rows than the narrowest vector. */
#ifdef SINGLE
#define VECTOR_BYTES 4
#else
#define VECTOR_BYTES 8
#endif
enum { MV = 3, NR = 4 };

#include "src/cpu/kernels/template.h"

const struct kernel TYPED(scalar) = KERNEL;

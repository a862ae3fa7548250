/* One lane, for a C with fewer rows than the narrowest vector. */
#ifdef SINGLE
#define VECTOR_BYTES 4
#else
#define VECTOR_BYTES 8
#endif
enum { MV = 2, NR = 4 };
#define KERNEL_NAME TYPED(scalar)

#include "src/cpu/kernels/template.h"

/* Inline PTX is outside what OpenCL promises, so a tensor-core kernel proves itself before its first use. */
#ifndef MMULT_OPENCL_SELF_CHECK_H
#define MMULT_OPENCL_SELF_CHECK_H

#include "src/opencl/engine.h"

/* Multiplies small matrices on a queue of its own, and compares with the host. */
int self_check(const struct engine *engine, const struct kernel *kernel);

#endif

/* From a recipe to a cl_kernel: its source, its compiler options, and the cache on disk. */
#ifndef MMULT_OPENCL_PROGRAM_H
#define MMULT_OPENCL_PROGRAM_H

#include "src/opencl/kernel.h"

/* On MMULT_CL_BUILD_FAILED, *log has the compiler's messages, to be freed. */
int program_kernel(const struct engine *engine, const struct recipe *recipe, cl_kernel *kernel, char **log);

#endif

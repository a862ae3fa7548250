/* The backend of a BLAS on this processor. It calls the Fortran symbols, which every BLAS has. */
#ifndef BENCH_TRIAL_HOST_H
#define BENCH_TRIAL_HOST_H

#include "backend.h"

/* `library` is a handle from dlopen. */
const struct backend *host_backend(void *library);

/* Call before starting workers that take turns. They then compute in the same physical pages, so that
 * none is luckier than another in how its operands fall in the caches. */
void host_share_operands(const size_t bytes[OPERANDS]);

#endif

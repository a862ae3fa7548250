/* The backend of an OpenCL BLAS with CLBlast's argument order, which libmmult_cl shares. */
#ifndef BENCH_TRIAL_OPENCL_H
#define BENCH_TRIAL_OPENCL_H

#include "backend.h"
#include "src/opencl/device.h"

struct opencl_blas {
    /* The function for this problem, or NULL. */
    void *(*find)(const struct problem *problem);
    const char *(*status_text)(int status);
};

/* The device must stay open. */
const struct backend *opencl_backend(struct device *opened, struct opencl_blas library);

/* Where the backend keeps an operand. */
cl_mem opencl_operand(enum operand operand);

#endif

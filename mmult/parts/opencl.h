/* What an OpenCL step includes: its contract, and helpers that keep OpenCL's set-up out of its way. */
#ifndef MMULT_PARTS_OPENCL_H
#define MMULT_PARTS_OPENCL_H

#include "mmult.h"

#include <CL/cl.h>
#include <stdbool.h>

/* C += A·B, as in mmult.h, on matrices that are already on the device. It only enqueues, and returns
 * OpenCL's status. The queue runs its commands in order. */
int MY_MMult_cl(cl_command_queue queue, int m, int n, int k, cl_mem a, int lda, cl_mem b, int ldb, cl_mem c,
                int ldc);

/* The text of x.cl, for a step x.c. */
extern const char MY_MMult_cl_source[];

/* A kernel of that text, built once for each string of compiler options. GROUP_SIDE is defined for it as
 * group_side(queue). If it cannot be built, the program ends with the compiler's messages. */
cl_kernel step_kernel(cl_command_queue queue, const char *name, const char *options);

/* The same, but NULL if it cannot be built. */
cl_kernel optional_step_kernel(cl_command_queue queue, const char *name, const char *options);

/* 16, or less if the device cannot run work-groups of 16×16. */
int group_side(cl_command_queue queue);

/* Whether the device has the fp64 tensor-core instruction of MMult14. */
bool has_tensor_cores(cl_command_queue queue);

/* Device memory for temporary copies, kept from call to call. `slot` is 0 or 1. */
cl_mem scratch_buffer(cl_command_queue queue, int slot, size_t bytes);

/* groups[0]×groups[1] work-groups, each of items[0]×items[1] work-items. */
struct grid {
    int groups[2], items[2];
};

struct argument {
    size_t size;
    const void *value;
};

/* LAUNCH(queue, kernel, grid, ARG(m), ARG(a), ...) enqueues a kernel with those variables as its
 * arguments, and gives OpenCL's status. An empty grid enqueues nothing. */
#define ARG(variable) ((struct argument){sizeof(__typeof__(variable)), &(variable)})
#define LAUNCH(queue, kernel, grid, ...) \
    launch_kernel(queue, kernel, grid, (struct argument[]){__VA_ARGS__, {0, NULL}})
int launch_kernel(cl_command_queue queue, cl_kernel kernel, struct grid grid,
                  const struct argument *arguments);

#endif

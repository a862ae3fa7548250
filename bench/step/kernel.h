/* A built step, loaded and ready to call. Only for use under run_watched. */
#ifndef BENCH_KERNEL_H
#define BENCH_KERNEL_H

#include "bench/common/blas.h"
#include "bench/probes/resident.h"
#include "watch.h"

struct kernel {
    const struct step *step;
    void (*my_mmult)(int, int, int, double *, int, double *, int, double *, int);
    struct blas blas;
    void (*dgemm)(const char *, const char *, const int *, const int *, const int *, const double *,
                  const double *, const int *, const double *, const int *, const double *, double *,
                  const int *);
    void (*set_openmp_threads)(int);
    int *variable_blocks;
    const struct resident *resident; /* of an OpenCL step */
    struct device_facts device;
};

/* The THREADS option, or the step's default. */
int threads_for(const struct step *step);
/* The DEVICE option. */
const char *device_selector(void);

/* Ends the child if the step cannot be loaded. `threads` also limits PoCL, which reads it just once. */
struct kernel kernel_load(const struct step *step, int threads);
/* Kernels may share a library, so each sets its threads and variable blocks before its turn. */
void kernel_configure(const struct kernel *kernel, int threads);
void kernel_multiply(const struct kernel *kernel, const struct product *x);

/* For the parent: tries loading a built step, and returns why it cannot run here, or NULL. */
const char *step_unavailable(const struct step *step);

#endif

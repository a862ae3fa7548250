/* How the driver reaches an OpenCL step's device without linking OpenCL itself: resident.c is compiled
 * into the step's shared object. Failures after `open` end the process with a message. */
#ifndef BENCH_RESIDENT_H
#define BENCH_RESIDENT_H

#include <stdbool.h>
#include <stddef.h>

struct device_facts {
    char name[200], driver[100];
    bool is_cpu;
    double memory_bytes, largest_buffer_bytes;
};

struct resident {
    /* Returns NULL, or why there is no device. */
    const char *(*open)(const char *selector, struct device_facts *facts);
    void *(*upload)(const double *values, size_t count);
    void (*download)(void *buffer, double *values, size_t count);
    void (*release)(void *buffer);
    /* Calls MY_MMult_cl and waits for it. */
    void (*multiply)(int m, int n, int k, void *a, int lda, void *b, int ldb, void *c, int ldc);
    /* Measured fp64 GFLOPS of plain FMAs, or of the tensor cores; 0 if it has none. */
    double (*peak)(bool tensor_cores);
};

extern const struct resident mmult_resident;

#endif

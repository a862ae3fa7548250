/* cuBLAS as a peer. It and CUDA's driver are loaded at run time, so building needs no CUDA toolkit. */
#ifndef BENCH_RACE_CUBLAS_H
#define BENCH_RACE_CUBLAS_H

#include "field.h"

/* The library's file may be this, to search the usual places. */
extern const char ANY_CUBLAS[];

/* Opens it on the CUDA device with the same name as `device`, and on no other. */
struct opened open_cublas(const struct library *library, const struct row *row, const char *device);

#endif

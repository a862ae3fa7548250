/* One checked call, on matrices fenced in by guard pages and canaries. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "bench/step/kernel.h"

enum placement {
    AFTER_GUARD,    /* The first element follows a guard page, so it is aligned. */
    BEFORE_GUARD,   /* The last element touches a guard page. */
    UNALIGNED,      /* The first element is 8 bytes past a page's start. */
    COLUMN_GUARDS,  /* Every column ends at a guard page. */
    ALIGNED_AT_END, /* As near to the end guard as a cache line's alignment allows. */
    PLACEMENTS
};

struct trial {
    int m, n, k;
    int padding; /* of lda; ldb and ldc get two and three times as much */
    enum placement placement;
};

/* Ends the watched child at a fault. An OpenCL step is tried both ways: resident, and with transfers. */
void run_trial(const struct kernel *kernel, struct trial trial);

struct trials {
    struct trial *items;
    size_t count;
};

/* What `make check` tries, smallest first. See check_settings for the arguments. */
struct trials list_trials(int multiple, bool quick, bool opencl);

#endif

/* What the library finds out once: its kernels and its tuned values. */
#ifndef MMULT_CPU_SETTINGS_H
#define MMULT_CPU_SETTINGS_H

#include <stdatomic.h>

#include "src/cpu/kernel.h"

struct family {
    const char *name;
    bool (*runs_here)(void);
    const struct kernel *in_single, *in_double;
};

struct settings {
    /* The family in use. Those after it in memory have ever narrower vectors, down to one lane. */
    const struct family *family;
    char config[40];
    bool verbose;
    struct tuning_device device;
};

const struct settings *settings(void);

/* tunable.c: the tuning database's values for a product. Threads may race to store the same ones. */
struct tuned {
    atomic_int mc, kc, nc;  /* in real numbers */
    atomic_int thread_work; /* the fewest real multiply-adds that repay a thread */
};

const struct tuned *tuned_for(const struct product *product);

#endif

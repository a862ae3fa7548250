/* What the library finds out once: its kernels and its tuned values. */
#pragma once

#include <stdatomic.h>

#include "src/cpu/kernel.h"

enum { NARROW_BYTES = 32 };

/* Only AVX-512 has one with half the lanes, and one with fewer rows and more columns. */
enum tile_shape { USUAL, NARROW, WIDE, TILES };

struct family {
    const char *name;
    bool (*runs_here)(void);
    const struct kernel *kernels[TILES][2]; /* in double, and in single */
};

struct settings {
    const struct family *family;
    char config[40];
    bool verbose;
    struct tuning_device device;
};

/* Even a call would be felt by the smallest products, so the usual case is inline. */
extern __attribute__((visibility("hidden"))) const struct settings *_Atomic known_settings;
const struct settings *find_settings_once(void);

FOLDED const struct settings *settings(void)
{
    const struct settings *known = known_settings;
    return known ? known : find_settings_once();
}

FOLDED const struct kernel *kernel_for(const struct product *product, enum tile_shape shape)
{
    return settings()->family->kernels[shape][is_single(product->precision)];
}

/* For vectors that lie along so many rows. Some processors take twice as long for a whole vector as for half
 * of one, and none takes less. A tile of one vector needs eight columns to hide the FMAs' latency. */
FOLDED const struct kernel *kernel_along(const struct product *product, ptrdiff_t rows, ptrdiff_t columns)
{
    const ptrdiff_t bytes = rows * element_bytes(product->precision);
    return kernel_for(product, bytes <= NARROW_BYTES                       ? NARROW
                               : bytes <= CACHE_LINE && columns > USUAL_NR ? WIDE
                                                                           : USUAL);
}

/* tunable.c: the tuning database's values for a product. Threads may race to store the same ones. */
struct tuned {
    atomic_int mc, kc, nc;  /* in real numbers */
    atomic_int thread_work; /* the fewest real multiply-adds that repay a thread */
    /* The rest are cpu_planner's, with its sizes in bytes. */
    atomic_int pack, transpose_into_c, reduce_lanes, split_load, reread, row_broadcast;
    atomic_int skinny_n, stream, down, column, span, far_c, prefetching_k, most_realigned;
};

const struct tuned *tuned_for(const struct product *product);

/* Those of small products, or NULL until tuned_for has looked them up. */
extern __attribute__((visibility("hidden"))) const struct tuned *_Atomic tuned_for_small[PRECISION_COUNT];

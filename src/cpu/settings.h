/* What the library finds out once: its kernels and its tuned values. */
#ifndef MMULT_CPU_SETTINGS_H
#define MMULT_CPU_SETTINGS_H

#include <stdatomic.h>

#include "src/cpu/kernel.h"

enum { NARROW_BYTES = 32 };

struct family {
    const char *name;
    bool (*runs_here)(void);
    const struct kernel *in_single, *in_double;
    const struct kernel *narrow_single, *narrow_double; /* with half the lanes, or else the same */
    const struct kernel *wide_single, *wide_double; /* with fewer rows and more columns, or else the same */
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

static inline const struct settings *settings(void)
{
    const struct settings *known = known_settings;
    return known ? known : find_settings_once();
}

static inline const struct kernel *kernel_for(const struct product *product)
{
    return is_single(product->precision) ? settings()->family->in_single : settings()->family->in_double;
}

static inline const struct kernel *wide_kernel_for(const struct product *product)
{
    return is_single(product->precision) ? settings()->family->wide_single : settings()->family->wide_double;
}

/* For vectors that lie along so many elements. Some processors take twice as long for a whole vector as for
 * half of one, and none takes less. */
static inline const struct kernel *kernel_along(const struct product *product, ptrdiff_t count)
{
    const struct family *family = settings()->family;
    if (count * element_bytes(product->precision) > NARROW_BYTES)
        return kernel_for(product);
    return is_single(product->precision) ? family->narrow_single : family->narrow_double;
}

/* tunable.c: the tuning database's values for a product. Threads may race to store the same ones. */
struct tuned {
    atomic_int mc, kc, nc;          /* in real numbers */
    atomic_int thread_work;         /* the fewest real multiply-adds that repay a thread */
    _Atomic float pack, turn, fold; /* The rest are cpu_planner's, with its sizes in bytes. */
    atomic_int thin, stream, down, column, span, far_c;
    atomic_bool fetch_packed_a;
};

const struct tuned *tuned_for(const struct product *product);

#endif

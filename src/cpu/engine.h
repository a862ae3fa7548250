/* The engine: one thread's share of a product. */
#ifndef MMULT_CPU_ENGINE_H
#define MMULT_CPU_ENGINE_H

#include "src/cpu/settings.h"

struct job {
    const struct product *product;
    const struct kernel *kernel;
    const struct tuned *tuned;
    int parts;
};

/* Real numbers in an element. */
static inline ptrdiff_t width_of(const struct product *product)
{
    return is_complex(product->precision) ? 2 : 1;
}

/* Divides by the width without a division instruction, whose latency tiny products would feel. */
static inline ptrdiff_t over_width(const struct product *product, ptrdiff_t count)
{
    return is_complex(product->precision) ? count / 2 : count;
}

/* The region has at least one of the kernel's vectors of rows; k and alpha are not 0. */
void multiply_region(const struct job *job, struct region region);

/* shape.c: C = beta·C, and a strip whose first element is C(i, j) and which may cross the diagonal. */
void scale_region(const struct job *job, struct region region);
void multiply_strip_in_triangle(const struct job *job, const struct strip *strip, ptrdiff_t i, ptrdiff_t j);

#endif

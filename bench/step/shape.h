/* The sizes of one product, and its operands in memory. */
#ifndef BENCH_SHAPE_H
#define BENCH_SHAPE_H

#include "bench/common/text.h"

struct shape {
    int m, n, k, lda, ldb, ldc;
};

struct matrix {
    double *data;
    int rows, columns, ld;
};

struct product {
    struct matrix a, b, c;
};

static inline double flops_of(struct shape shape)
{
    return 2.0 * shape.m * shape.n * shape.k;
}

static inline const char *shape_text(struct shape s)
{
    return format("m=%d n=%d k=%d (lda=%d ldb=%d ldc=%d)", s.m, s.n, s.k, s.lda, s.ldb, s.ldc);
}

/* The operands' sizes, with no memory yet. */
static inline struct product product_of(struct shape s)
{
    return (struct product){{NULL, s.m, s.k, s.lda}, {NULL, s.k, s.n, s.ldb}, {NULL, s.m, s.n, s.ldc}};
}

static inline struct shape shape_of(const struct product *x)
{
    return (struct shape){x->c.rows, x->c.columns, x->a.columns, x->a.ld, x->b.ld, x->c.ld};
}

static inline double *element(struct matrix x, int i, int j)
{
    return &x.data[(ptrdiff_t)j * x.ld + i];
}

/* The doubles from the first element to the last. */
static inline size_t span_of(struct matrix x)
{
    return x.rows && x.columns ? (size_t)(x.columns - 1) * (size_t)x.ld + (size_t)x.rows : 0;
}

#endif

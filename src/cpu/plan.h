/* The planner. Whatever decides the order of a sum is chosen once for the whole product, so that every
 * element of C is summed in the same way whichever thread and tile it falls to. */
#pragma once

#include "src/cpu/settings.h"

/* Up to this k the terms are always added one by one, so the bits do not depend on m, n or the transposes.
 * LAPACK's eigenvalue routines are tested for that. It is also the most lanes in a vector. */
enum { SEQUENTIAL_K = 16 };

/* A piece with a shorter side than this would spend too long on reading its operands again. */
enum { LEAST_PIECE = 96 };
/* So many rows, with a k as large, are two blocks of A: cutting a region down to them costs nothing. */
enum { TALL_REGION = 352 };

enum { L1_BYTES = 32 << 10 };
enum { LARGE_C = 1 << 20 }; /* bytes of a C that repays prefetching if it is written in order */

/* Split loads hurt most from L2. From beyond it, and on Zen 5, realigning is up to 20% slower than they are.
 */
static inline bool may_realign(const struct tuned *tuned, ptrdiff_t bytes)
{
    return bytes > L1_BYTES && bytes <= tuned->most_realigned;
}

enum sharing { ALONE, SHARED }; /* whether other threads may help */

/* A vector's lanes lie along m; along n, which is the same on Cᵀ = Bᵀ·Aᵀ; or along k. */
enum form { OUTER_PRODUCT, SWAPPED, DOT_PRODUCT };

/* The outer product's micro-kernels: kernels/micro_kernel.h, small_k.h, transposing.h and interleaving.h. */
enum micro_kernel { TILE, SMALL_K_COLUMNS, TRANSPOSING, INTERLEAVING };

struct plan {
    const struct product *product;
    const struct kernel *kernel;
    const struct tuned *tuned;
    enum form form;
    enum micro_kernel micro_kernel;
    ptrdiff_t kc;
    ptrdiff_t edge;          /* C's last rows, too few to fill a vector, which are computed SWAPPED; or 0 */
    bool streams_a;          /* A is read in place, kc columns at a time from top to bottom. */
    bool split_accumulators; /* C is so small that each element has several, whose FMAs can overlap. */
    int regions, k_splits;   /* of C, and of k. Each pair of them is one thread's part. */
    int pieces;              /* of a part, for other threads to take: each is half of what is left */
};

/* Plain tiles on one thread. */
FOLDED struct plan serial_plan(const struct product *product, const struct kernel *kernel,
                               const struct tuned *tuned, enum form form, ptrdiff_t kc)
{
    return (struct plan){product, kernel, tuned, form, TILE, kc, 0, false, false, 1, 1, 1};
}

/* The rest of an outer product's plan, for one region. None of it changes a bit of the result. Sizes count
 * elements, complex or real. */
struct blocking {
    ptrdiff_t mr, mc, kc, nc;
    ptrdiff_t band; /* rows of C that get all of k before the next do */
    enum source source;
    enum prefetch prefetch;
    int c_down; /* as in struct block */
    bool pack_b, across, realign, prefetch_c;
};

/* Where it applies, the interleaving kernel is the cheapest, until k is long enough for its few accumulators
 * to wait for each other. Its shuffles grow as m², and six doubles repay them only if a tile would read C,
 * whose masked loads wait for the stores before them. */
FOLDED bool repays_interleaving(const struct product *p)
{
    const ptrdiff_t real = element_bytes(p->precision);
    if (p->b.across != real || p->ldc != p->m * real || p->m < 2 ||
        p->n < (p->a.down == real ? 2 : 1) * p->m) /* A tile would have to pack the other kind of A. */
        return false;
    const struct kernel *kernel = kernel_for(p, USUAL);
    return p->m <= kernel->most_interleaved && kernel->interleaving_kernel &&
           p->k <= (p->n <= 16 ? 3 : 1) * SEQUENTIAL_K && (p->ldc < 48 || p->beta.re != 0);
}

/* m, n, k and alpha are not 0. */
void plan_product(struct plan *plan, const struct product *product, enum sharing sharing);
void plan_blocking(struct blocking *by, const struct plan *plan, ptrdiff_t m, ptrdiff_t n);

/* The block that starts at `first`. Blocks are even, so that none is too short to repay its overhead. They
 * are multiples of `unit`, but for the last, which also takes up any remainder of less than a unit. */
static inline struct range next_block(ptrdiff_t first, ptrdiff_t end, ptrdiff_t most, ptrdiff_t unit)
{
    const ptrdiff_t left = end - first;
    if (left <= most)
        return (struct range){first, end};
    const ptrdiff_t blocks = (left + most - 1) / most;
    const ptrdiff_t size = round_up((left + blocks - 1) / blocks, unit);
    return (struct range){first, left - size < unit ? end : first + size};
}

/* Bytes between the columns of a split-K part's own C. */
static inline ptrdiff_t split_k_ld(const struct product *product)
{
    return round_up(product->m * element_bytes(product->precision), CACHE_LINE);
}

/* In real multiply-adds. For a skinny product, one for each byte of its operands, which takes as long. */
static inline double work_of(const struct product *product)
{
    const double m = (double)product->m, n = (double)product->n, k = (double)product->k;
    const double width = (double)width_of(product), c = product->shape == WHOLE ? m * n : m * n / 2;
    const double fmas = c * k * width * width,
                 traffic = (double)element_bytes(product->precision) * (m * k + k * n + c);
    return fmas > traffic ? fmas : traffic;
}

/* How many threads that much work repays, and how many equal pieces each one's part does. */
int threads_for(double work, const struct tuned *tuned);
double pieces_for(double work, const struct tuned *tuned);

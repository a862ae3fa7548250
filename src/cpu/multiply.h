/* The way into the engine. */
#ifndef MMULT_CPU_MULTIPLY_H
#define MMULT_CPU_MULTIPLY_H

#include "src/cpu/plan.h"

enum { SMALL_A = 16 << 10 }; /* bytes of a block of A that stays in L1 */
enum { LARGE_C = 1 << 20 };  /* bytes of a C that repays prefetching, where no plan has looked up FAR */
enum { LONG_SUM = 96 };      /* Waiting for more FMAs than this, one by one, takes longer than a plan. */

/* parts.c: any product. */
void multiply_planned(struct product *product, enum sharing sharing);
/* small.c: a real product that `is_small`. */
void multiply_small(struct product *product);

/* Making a plan takes as long as a few hundred FMA instructions. With fewer than that, no plan repays it. */
FOLDED bool is_small(const struct product *product)
{
    const size_t m = (size_t)product->m, n = (size_t)product->n, k = (size_t)product->k;
    return is_real_and_whole(product) && product->alpha.re != 0 && ((m - 1) | (n - 1) | (k - 1)) < 4096 &&
           (m + 2) * n * (k + 1) <= 16384;
}

/* Whether C is better written a column at a time than in tiles. That costs two extra vectors in each column,
 * and reads A out of alignment, which at the last depth only vectors of a whole cache line repay. */
FOLDED bool repays_columns(const struct kernel *kernel, const struct product *product)
{
    return product->k <= MOST_SHALLOW && product->n > USUAL_NR &&
           product->m * element_bytes(product->precision) >= max(2, product->k) * CACHE_LINE &&
           (product->k < MOST_SHALLOW || kernel->lanes * kernel->real_bytes == CACHE_LINE);
}

/* The depths that kernels/turning.h is used for: it loads four steps at once. */
FOLDED bool is_turnable(ptrdiff_t k)
{
    return k >= 4 && k <= SHORT_SUM;
}

/* Whether an A with contiguous rows is better turned in registers than packed. */
FOLDED bool turns_in_registers(const struct kernel *kernel, const struct product *product)
{
    return product->a.down != kernel->real_bytes && product->m >= kernel->lanes &&
           product->n <= MOST_TURNING && is_turnable(product->k);
}

/* The whole product as one block, whose A has contiguous columns. Every field is set by itself: for an
 * initialiser that leaves some out, gcc first clears the block with an instruction that takes as long as a
 * tiny product. */
FOLDED void multiply_as_block(const struct kernel *kernel, const struct product *product, bool by_columns)
{
    struct block block;
    block.rows = product->m;
    block.columns = product->n;
    block.depth = product->k;
    block.source = IN_PLACE;
    block.update = update_for(product->alpha.re, product->beta.re);
    block.a = product->a.data;
    block.lda = product->a.across;
    block.packed_a = NULL;
    block.b = copy_of_matrix(&product->b);
    block.c = product->c;
    block.ldc = product->ldc;
    block.alpha = product->alpha.re;
    block.beta = product->beta.re;
    block.fetch = FETCH_NOTHING;
    block.fetch_down = 0;
    block.packed_b = block.chained = false;
    block.fetch_c = product->ldc * product->n > LARGE_C;
    block.across = product->n > 3 * USUAL_NR;
    block.by_columns = by_columns;
    kernel->multiply(&block);
}

FOLDED void multiply_in_place(const struct kernel *kernel, const struct product *product)
{
    multiply_as_block(kernel, product, repays_columns(kernel, product));
}

/* Whether its tiles have enough rows and sums to keep the FMA units busy, or it is over too soon to matter.
 */
FOLDED bool fills_a_tile(const struct product *product)
{
    const ptrdiff_t m = product->m, n = product->n, k = product->k;
    const bool few_rows = m <= 4 || (m * element_bytes(product->precision) < 48 &&
                                     product->b.across == element_bytes(product->precision));
    return (!few_rows || n * k < (m > 1 ? 256 : 32)) && (k <= LONG_SUM || m * n >= 128);
}

/* A somewhat larger product leaves a plan nothing to decide, if its tiles are full, its operands lie the
 * right way and close together, and no shipped tuning gives so little work a second thread. */
FOLDED bool is_compact(const struct product *product)
{
    enum { SHORTEST = 16, LONGEST = 79, MOST_WORK = 64000 };
    const ptrdiff_t m = product->m, n = product->n, k = product->k;
    if (!is_real_and_whole(product) || product->alpha.re == 0 || min(min(m, n), k) < SHORTEST ||
        max(max(m, n), k) > LONGEST)
        return false;
    return m * n * k < MOST_WORK && m * k * product->a.down <= SMALL_A &&
           product->b.down == product->a.down && max(product->a.across, product->ldc) < CROWDING_STRIDE;
}

FOLDED void multiply(const struct product *product, enum sharing sharing)
{
    if (product->a.down == element_bytes(product->precision) &&
        (is_small(product) ? fills_a_tile(product) : is_compact(product))) {
        multiply_in_place(kernel_along(product, product->m), product);
        return;
    }
    struct product copy = copy_of(product); /* so that the branch above need not store the original */
    if (is_small(product))
        multiply_small(&copy);
    else
        multiply_planned(&copy, sharing);
}

#endif

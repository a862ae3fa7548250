/* A product too small to plan: its vectors lie in whichever direction needs no copying, if there is one. */
#include "src/cpu/multiply.h"

#include "src/cpu/workspace.h"

/* The operand with fewer lines is x. */
static void multiply_as_dots(struct product *p)
{
    const struct kernel *kernel = kernel_for(p);
    ptrdiff_t c_down = kernel->real_bytes, c_across = p->ldc;
    if (p->m > p->n) {
        transpose_product(p);
        c_down = p->ldc;
        c_across = kernel->real_bytes;
    }
    kernel->multiply_dots(&(struct dots){p->m, p->n, p->k, p->a.data, p->b.data, p->a.down, p->b.across, p->c,
                                         c_down, c_across, p->alpha.re, p->beta.re, p->m == 1});
}

/* As along_n.c does, in one block. */
static void multiply_turned(const struct product *product, char *sums)
{
    const struct kernel *kernel = kernel_along(product, product->n);
    const ptrdiff_t ld = (product->n + kernel->lanes - 1) & -kernel->lanes;
    const struct product turned = turned_product(product, sums, ld * kernel->real_bytes);
    multiply_in_place(kernel, &turned);
    kernel->add_turned(product, (struct region){{0, product->m}, {0, product->n}}, sums, ld);
}

/* The costs are in the time of a narrow FMA, as in plan.c but coarser. */
static bool repays_turning(const struct product *product, ptrdiff_t real)
{
    enum { LEAST_STEP = 8, TO_START_TURNING = 30, TO_START_PACKING = 40 };
    const ptrdiff_t m = product->m, n = product->n, k = product->k;
    const ptrdiff_t lines = m * round_up(n * real, CACHE_LINE) / CACHE_LINE;
    if (product->b.across != real || m == 1 || m * real > CACHE_LINE || k > 8 * SHORT_SUM ||
        lines * CACHE_LINE > SMALL_STACK_BYTES)
        return false;
    const ptrdiff_t packing = product->a.down == real ? 0 : TO_START_PACKING + m * k;
    const ptrdiff_t along_m = n * (k + 2) * (m * real > NARROW_BYTES ? 2 : 1) + packing;
    return max(2 * lines, LEAST_STEP) * k + TO_START_TURNING + 2 * m * n < along_m;
}

/* Whether its tiles would leave so many lanes idle, or wait for so many FMAs, that a plan pays after all. */
static bool needs_a_plan(const struct product *product)
{
    enum { MANY_STEPS = 2000 };
    if (product->m == 1)
        return product->k > 2 * SHORT_SUM;
    return !fills_a_tile(product) && (product->n * product->k > MANY_STEPS || product->k > LONG_SUM);
}

void multiply_small(struct product *product)
{
    const ptrdiff_t real = element_bytes(product->precision);
    _Alignas(CACHE_LINE) char buffer[SMALL_STACK_BYTES];
    forget_idle_strides(product);
    if (product->k > SHORT_SUM && product->a.across == real && product->b.down == real &&
        min(product->m, product->n) <= 4) {
        multiply_as_dots(product);
        return;
    }
    if (repays_turning(product, real)) {
        multiply_turned(product, buffer);
        return;
    }
    /* Up to so many elements, an operand that lies the wrong way is not worth turning. */
    const ptrdiff_t few = is_turnable(product->k) ? 48 : 200;
    if (product->ldc == real && (product->b.across == real || product->n * product->k > few)) {
        transpose_row(product);
    } else if (product->n == 1 && product->a.down != real && product->m * product->k < few) {
        transpose_product(product);
        product->ldc = real;
    }

    const struct kernel *kernel = kernel_along(product, product->m);
    if (turns_in_registers(kernel, product)) {
        kernel->multiply_turning(product);
        return;
    }
    const ptrdiff_t ld = (product->m + kernel->lanes - 1) & -kernel->lanes;
    const bool in_place = product->a.down == real;
    if (needs_a_plan(product) || (!in_place && product->k * ld * real > SMALL_STACK_BYTES)) {
        multiply_planned(product, ALONE);
        return;
    }
    if (!in_place) {
        kernel->pack(buffer, ld, &product->a, product->m, product->k);
        product->a = (struct matrix){buffer, real, ld * real};
    }
    multiply_in_place(kernel, product);
}

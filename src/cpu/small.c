/* A product that fits L1 and one thread: the cost model's kernel, with no loops around it. */
#include "src/cpu/cost.h"
#include "src/cpu/loops.h"

FOLDED bool multiply_with(const struct kernel *usual, const struct product *given, ptrdiff_t real,
                          ptrdiff_t lanes)
{
    /* clang-format off */
    struct product p = {real == 4 ? PRECISION_S : PRECISION_D, given->m, given->n, given->k, {given->alpha.re, 0},
                        {given->beta.re, 0}, copy_of_matrix(&given->a), copy_of_matrix(&given->b), false, false,
                        given->c, given->ldc, WHOLE, false};
    /* clang-format on */
    forget_idle_strides(&p);
    const struct kernel sizes = {real, lanes, .most_interleaved = usual->most_interleaved};
    const struct tuned *tuned = atomic_load(&tuned_for_small[p.precision]) ?: tuned_for(given);
    const struct way way = cheapest_way(&(struct plan){.product = &p, &sizes, tuned});
    if (way.edge)
        return false;
    if (way.form == DOT_PRODUCT && (p.a.across != real || p.b.down != real)) {
        const struct product stored = copy_of(&p);
        const struct plan plan = serial_plan(&stored, usual, tuned, DOT_PRODUCT, p.k);
        return multiply_by_dots(&plan, (struct region){{0, p.m}, {0, p.n}});
    }
    if (way.form == DOT_PRODUCT) {
        multiply_as_dots(usual, &p, may_realign(tuned, (p.m + p.n) * p.k * real));
        return true;
    }
    _Alignas(CACHE_LINE) char small[SMALL_STACK_BYTES];
    const bool buffered = way.form == SWAPPED && !is_own_transpose(&p);
    const ptrdiff_t ld = ((p.n + lanes - 1) & -lanes) * real;
    if (buffered)
        p = swapped_product(&p, buffer_or(small, SWAPPED_C, p.m * ld), ld);
    else if (way.form == SWAPPED)
        transpose_in_place(&p);
    const struct view view = view_of(&p, OUTER_PRODUCT);
    const struct kernel *kernel = !is_avx512(&sizes)   ? usual
                                  : p.k > SEQUENTIAL_K ? cheapest_tile(&p, tuned, view)
                                                       : kernel_along(&p, p.m, p.n);
    if (!p.c || !multiply_one_block(kernel, tuned, &p, way.micro_kernel, is_latency_bound(kernel, view)))
        return false;
    if (buffered)
        usual->transposing_epilogue(given, (struct region){{0, given->m}, {0, given->n}}, p.c, ld);
    return true;
}

/* With the usual vectors' sizes as constants, much of the model folds away. */
bool multiply_small(const struct product *p)
{
    const struct kernel *usual = kernel_for(p, USUAL);
    const ptrdiff_t lanes = usual->lanes;
    if (is_single(p->precision))
        return lanes == 16  ? multiply_with(usual, p, 4, 16)
               : lanes == 8 ? multiply_with(usual, p, 4, 8)
                            : multiply_with(usual, p, 4, lanes);
    return lanes == 8   ? multiply_with(usual, p, 8, 8)
           : lanes == 4 ? multiply_with(usual, p, 8, 4)
                        : multiply_with(usual, p, 8, lanes);
}

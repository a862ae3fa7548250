/* The loops around the micro-kernel, and the choice of what to pack.
 *
 *     for NC columns of C          a KC×NC block of B stays in L3
 *       for KC steps of depth
 *         for MC rows of C         an MC×KC block of A stays in L2
 *           for NR columns         a strip: a KC×NR panel of B stays in L1
 *             for MR rows          a tile of C stays in registers (kernels/tile.h)
 */
#include "src/cpu/engine.h"

#include "src/cpu/workspace.h"

#ifndef SMALL_A
#define SMALL_A (16 << 10)
#endif
#ifndef SMALL_C
#define SMALL_C (128 << 10)
#endif
#ifndef SMALL_B
#define SMALL_B (96 << 10)
#endif
enum { STACK_WORKSPACE_BYTES = 16 << 10 };

/* Sizes count elements, complex or real. */
struct plan {
    const struct job *job;
    ptrdiff_t mr, mc, kc, nc;
    enum source first_source; /* where a block's first strip finds A */
    bool pack_b;
    char *packed_a, *packed_b;
    double alpha, beta; /* what is left of them for the kernel */
    struct complex_factor factor;
};

/* C(rows, columns) += A(rows, depth)·B(depth, columns). */
struct block {
    struct range rows, columns, depth;
    bool b_is_packed;
};

/* The next block of `range` from `first` on. Blocks are even, so that none is too short to repay its
 * overhead. They end at multiples of `unit`, and the last takes up a remainder of less than a unit. */
static inline struct range next_block(ptrdiff_t first, ptrdiff_t end, ptrdiff_t most, ptrdiff_t unit)
{
    const ptrdiff_t left = end - first;
    if (left <= most)
        return (struct range){first, end};
    const ptrdiff_t blocks = (left + most - 1) / most;
    const ptrdiff_t size = round_up((left + blocks - 1) / blocks, unit);
    return (struct range){first, left - size < unit ? end : first + size};
}

static void pack_a(const struct plan *plan, struct matrix a, ptrdiff_t rows, ptrdiff_t depth)
{
    const struct kernel *kernel = plan->job->kernel;
    const ptrdiff_t width = width_of(plan->job->product), real_rows = rows * width;
    for (ptrdiff_t i = 0, height; i < real_rows; i += height) {
        height = panel_rows(real_rows - i, kernel->mr, kernel->lanes);
        char *panel = plan->packed_a + i * depth * width * kernel->real_bytes;
        const struct matrix part = from(a, i / width, 0);
        const ptrdiff_t ld = round_up(height, kernel->lanes);
        if (width == 1)
            kernel->pack(panel, ld, &part, height, depth);
        else
            kernel->pack_complex_a(panel, ld, &part, height / 2, depth, &plan->factor);
    }
}

/* The panel of B from column j on, as real numbers. It is packed just before its first use, and so is
 * still in L1 then. */
static inline struct matrix panel_of_b(const struct plan *plan, const struct block *block, ptrdiff_t j,
                                       ptrdiff_t columns)
{
    const struct product *product = plan->job->product;
    const struct kernel *kernel = plan->job->kernel;
    const struct matrix b = from(product->b, block->depth.first, j);
    const ptrdiff_t width = width_of(product), depth = length(block->depth), real = kernel->real_bytes;
    if (!plan->pack_b)
        return (struct matrix){b.data, width == 1 ? b.down : real, b.across};

    char *panel = plan->packed_b + (j - block->columns.first) * depth * width * real;
    if (!block->b_is_packed) {
        const struct matrix rows = transposed(b);
        (width == 1 ? kernel->pack : kernel->pack_complex_b)(panel, columns, &rows, columns, depth);
    }
    return (struct matrix){panel, columns * real, real};
}

static inline void multiply_block(const struct plan *plan, const struct block *block)
{
    const struct product *product = plan->job->product;
    const struct kernel *kernel = plan->job->kernel;
    const ptrdiff_t width = width_of(product), i = block->rows.first;
    const struct matrix a = from(product->a, i, block->depth.first);
    struct strip strip;
    strip.rows = length(block->rows) * width;
    strip.depth = length(block->depth) * width;
    strip.source = plan->first_source;
    strip.a = a.data;
    strip.lda = a.across;
    strip.packed_a = plan->packed_a;
    strip.ldc = product->ldc;
    strip.alpha = plan->alpha;
    strip.beta = block->depth.first == 0 ? plan->beta : 1;
    strip.update = strip.beta == 0 ? OVERWRITE : strip.beta == 1 && strip.alpha == 1 ? ADD : BLEND;
    strip.prefetch_c = product->ldc * product->n > SMALL_C;
    if (strip.source == PACKED)
        pack_a(plan, a, length(block->rows), length(block->depth));

    for (ptrdiff_t j = block->columns.first; j < block->columns.end; j += strip.columns) {
        strip.columns = strip_columns(block->columns.end - j, kernel->nr);
        strip.b = panel_of_b(plan, block, j, strip.columns);
        strip.next_b = plan->pack_b ? strip.depth * strip.b.down : strip.columns * strip.b.across;
        if (j + strip.columns == block->columns.end || (plan->pack_b && !block->b_is_packed))
            strip.next_b = 0;
        strip.c = product->c + i * width * kernel->real_bytes + j * product->ldc;
        if (product->shape == WHOLE)
            kernel->multiply(&strip);
        else
            multiply_strip_in_triangle(plan->job, &strip, i, j);
        if (strip.source == COPYING)
            strip.source = PACKED;
    }
}

static inline void multiply_rows(const struct plan *plan, struct range rows, struct range columns,
                                 struct range depth)
{
    struct block block = {{0, rows.first}, columns, depth, false};
    while (block.rows.end < rows.end) {
        block.rows = next_block(block.rows.end, rows.end, plan->mc, plan->mr);
        if (length(rows_in(plan->job->product->shape, block.rows, columns)) > 0) {
            multiply_block(plan, &block);
            block.b_is_packed = true;
        }
    }
}

static void multiply_blocks(const struct plan *plan, struct region region)
{
    const ptrdiff_t k = plan->job->product->k, nr = plan->job->kernel->nr;
    for (struct range columns = {0, region.columns.first}; columns.end < region.columns.end;) {
        columns = next_block(columns.end, region.columns.end, plan->nc, 2 * nr);
        for (struct range depth = {0, 0}; depth.end < k;) {
            depth = next_block(depth.end, k, plan->kc, 1);
            multiply_rows(plan, region.rows, columns, depth);
        }
    }
}

/* The kernel takes real factors only. A complex alpha goes into the packed A, and a complex beta is
 * applied beforehand. */
static void plan_scalars(struct plan *plan, struct region region)
{
    const struct product *product = plan->job->product;
    const bool real_alpha = product->alpha.im == 0, real_beta = product->beta.im == 0;
    plan->factor = (struct complex_factor){real_alpha ? (struct scalar){1, 0} : product->alpha,
                                           product->conjugate_a, product->conjugate_b};
    plan->alpha = real_alpha ? product->alpha.re : 1;
    plan->beta = real_beta ? product->beta.re : 1;
    if (!real_beta)
        scale_region(plan->job, region);
}

static void plan_blocks(struct plan *plan, ptrdiff_t m, ptrdiff_t n)
{
    const struct tuned *tuned = plan->job->tuned;
    const ptrdiff_t shift = width_of(plan->job->product) - 1, k = plan->job->product->k;
    const ptrdiff_t mc = tuned->mc >> shift, kc = tuned->kc >> shift;
    plan->mr = plan->job->kernel->mr >> shift;
    plan->nc = min(n, tuned->nc);
    plan->kc = length(next_block(0, k, kc, 1));
    /* It is the block's area that has to fit L2, so a shallow block may be tall. */
    plan->mc = m * plan->kc <= mc * kc ? m : max(1, mc * kc / plan->kc / plan->mr) * plan->mr;
}

/* Packing pays only for what is read often enough, and is too large or too scattered to stay in L1. */
static void plan_packing(struct plan *plan, ptrdiff_t m, ptrdiff_t n)
{
    const struct product *product = plan->job->product;
    const ptrdiff_t bytes = tuning_element_bytes(product->precision), nr = plan->job->kernel->nr;
    const bool complex = is_complex(product->precision);
    if (complex || product->a.down != bytes)
        plan->first_source = PACKED;
    else if (n < 2 * nr || (m * plan->kc * bytes <= SMALL_A && product->a.across * plan->kc <= 4 * SMALL_A))
        plan->first_source = IN_PLACE;
    else
        plan->first_source = product->shape == WHOLE ? COPYING : PACKED;
    plan->pack_b =
        product->b.down != bytes && (complex || (m > plan->mr && product->b.down * plan->kc > SMALL_B));
}

/* Blocks may exceed MC and NC by the remainder that next_block adds. */
static ptrdiff_t packed_a_bytes(const struct plan *plan)
{
    const ptrdiff_t bytes =
        tuning_element_bytes(plan->job->product->precision) * width_of(plan->job->product);
    return plan->first_source == IN_PLACE ? 0
                                          : round_up((plan->mc + plan->mr) * plan->kc * bytes, CACHE_LINE);
}

static ptrdiff_t packed_b_bytes(const struct plan *plan)
{
    const ptrdiff_t bytes = tuning_element_bytes(plan->job->product->precision);
    return plan->pack_b ? (plan->nc + 4 * plan->job->kernel->nr) * plan->kc * bytes : 0;
}

/* Without memory the same loops run, more slowly, on the smallest blocks. */
__attribute__((noinline)) static void multiply_on_stack(struct plan *plan, struct region region)
{
    _Alignas(CACHE_LINE) char memory[STACK_WORKSPACE_BYTES];
    plan->mc = plan->mr;
    plan->nc = 2 * plan->job->kernel->nr;
    while (packed_a_bytes(plan) + packed_b_bytes(plan) > STACK_WORKSPACE_BYTES)
        plan->kc--;
    plan->packed_a = memory;
    plan->packed_b = memory + packed_a_bytes(plan);
    multiply_blocks(plan, region);
}

void multiply_region(const struct job *job, struct region region)
{
    struct plan plan;
    plan.job = job;
    plan_scalars(&plan, region);
    plan_blocks(&plan, length(region.rows), length(region.columns));
    plan_packing(&plan, length(region.rows), length(region.columns));

    plan.packed_a = plan.packed_b = NULL;
    if (plan.first_source != IN_PLACE || plan.pack_b) {
        plan.packed_a = workspace((size_t)(packed_a_bytes(&plan) + packed_b_bytes(&plan)));
        if (!plan.packed_a) {
            multiply_on_stack(&plan, region);
            return;
        }
        plan.packed_b = plan.packed_a + packed_a_bytes(&plan);
    }
    multiply_blocks(&plan, region);
}

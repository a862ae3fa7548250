/* Vectors along m: the loops around the micro-kernel. blocking.h chooses their sizes and what they pack.
 *
 *     for NC columns of C          a KC×NC block of B stays in L3
 *       for KC steps of depth
 *         for MC rows of C         an MC×KC block of A stays in L2
 *           for NR columns         a strip: a KC×NR panel of B serves all its tiles
 *             for MR rows          a tile of C stays in registers (kernels/tile.h)
 */
#include "src/cpu/engine.h"

#include "src/cpu/blocking.h"
#include "src/cpu/multiply.h"
#include "src/cpu/workspace.h"

enum { STACK_WORKSPACE_BYTES = 16 << 10 };

/* Both operands are packed a slice of depth at a time, which reads them in the order of their addresses. */
static void pack_a(const struct plan *plan, struct range rows, struct range depth)
{
    const struct kernel *kernel = plan->job->kernel;
    const struct matrix a = from(plan->job->product->a, rows.first, depth.first);
    const ptrdiff_t width = width_of(plan->job->product), real_rows = length(rows) * width;
    const ptrdiff_t kc = length(depth), slice = a.down < a.across ? SLICE : kc;
    for (ptrdiff_t p = 0; p < kc; p += slice)
        for (ptrdiff_t i = 0, height; i < real_rows; i += height) {
            height = panel_rows(real_rows - i, kernel->mr, kernel->lanes);
            const ptrdiff_t ld = height == kernel->mr ? height : round_up(height, kernel->lanes);
            const ptrdiff_t steps = min(slice, kc - p);
            char *to = plan->packed_a + (i * kc + p * ld) * width * kernel->real_bytes;
            const struct matrix part = from(a, over_width(plan->job->product, i), p);
            if (width == 1)
                kernel->pack(to, ld, &part, height, steps);
            else
                kernel->pack_complex_a(to, ld, &part, height / 2, steps, &plan->factor);
        }
}

static void pack_b(const struct plan *plan, struct range depth, struct range columns)
{
    const struct kernel *kernel = plan->job->kernel;
    const struct matrix b = from(plan->job->product->b, depth.first, columns.first);
    const ptrdiff_t width = width_of(plan->job->product), kc = length(depth);
    for (ptrdiff_t p = 0; p < kc; p += SLICE)
        for (ptrdiff_t j = 0, ld; j < length(columns); j += ld) {
            ld = strip_columns(length(columns) - j, kernel->nr);
            char *to = plan->packed_b + (j * kc + p * ld) * width * kernel->real_bytes;
            const struct matrix part = transposed(from(b, p, j));
            (width == 1 ? kernel->pack : kernel->pack_complex_b)(to, ld, &part, ld, min(SLICE, kc - p));
        }
}

/* C(block) += A(block's rows, depth)·B(depth, block's columns). */
static inline void multiply_block(const struct plan *plan, struct region region, struct range depth)
{
    const struct product *product = plan->job->product;
    const struct kernel *kernel = plan->job->kernel;
    const ptrdiff_t width = width_of(product), i = region.rows.first, j = region.columns.first;
    const struct matrix b = from(product->b, depth.first, j);
    const double beta = depth.first == 0 ? plan->beta : 1;
    const struct block block = {
        .rows = length(region.rows) * width,
        .columns = length(region.columns),
        .depth = length(depth) * width,
        .source = plan->source,
        .update = update_for(plan->alpha, beta),
        .a = from(product->a, i, depth.first).data,
        .lda = product->a.across,
        .packed_a = plan->packed_a,
        .b = {plan->pack_b ? plan->packed_b : b.data, over_width(product, b.down), b.across},
        .c = element_of_c(product, i, j),
        .ldc = product->ldc,
        .alpha = plan->alpha,
        .beta = beta,
        .packed_b = plan->pack_b,
        .chained = plan->job->chained,
        .fetch = plan->fetch,
        .fetch_down = plan->streams_a ? plan->job->tuned->down : 0,
        .across = plan->across,
        .by_columns = false, /* With a field left out, gcc clears the block first: see multiply_as_block. */
        .fetch_c = product->ldc * product->n > plan->job->tuned->far_c,
    };
    if (block.source == PACKED)
        pack_a(plan, region.rows, depth);
    if (product->shape == WHOLE)
        kernel->multiply(&block);
    else
        multiply_block_in_triangle(plan->job, &block, i, j);
}

static void multiply_blocks(const struct plan *plan, struct region region)
{
    const struct product *product = plan->job->product;
    for (struct range columns = {0, region.columns.first}; columns.end < region.columns.end;) {
        columns = next_block(columns.end, region.columns.end, plan->nc, 2 * plan->job->kernel->nr);
        for (struct range depth = {0, 0}; depth.end < product->k;) {
            depth = next_block(depth.end, product->k, plan->kc, 1);
            if (plan->pack_b)
                pack_b(plan, depth, columns);
            for (struct range rows = {0, region.rows.first}; rows.end < region.rows.end;) {
                rows = next_block(rows.end, region.rows.end, plan->mc, plan->mr);
                if (length(rows_in(product->shape, rows, columns)) > 0)
                    multiply_block(plan, (struct region){rows, columns}, depth);
            }
        }
    }
}

/* The kernel takes real factors only. A complex alpha goes into the packed A, and a complex beta is
 * applied beforehand. */
static void plan_scalars(struct plan *plan, struct region region)
{
    const struct product *product = plan->job->product;
    const bool real_alpha = product->alpha.im == 0, real_beta = product->beta.im == 0;
    plan->factor.alpha = real_alpha ? (struct scalar){1, 0} : product->alpha;
    plan->factor.conjugate_a = product->conjugate_a;
    plan->factor.conjugate_b = product->conjugate_b;
    plan->alpha = real_alpha ? product->alpha.re : 1;
    plan->beta = real_beta ? product->beta.re : 1;
    if (!real_beta)
        scale_region(plan->job, region);
}

/* Blocks may exceed MC and NC by what next_block adds. */
static ptrdiff_t packed_a_bytes(const struct plan *plan)
{
    const struct product *product = plan->job->product;
    const ptrdiff_t bytes = element_bytes(product->precision) * width_of(product);
    return round_up((plan->mc + plan->mr) * plan->kc * bytes, CACHE_LINE);
}

static ptrdiff_t packed_b_bytes(const struct plan *plan)
{
    const ptrdiff_t bytes = element_bytes(plan->job->product->precision);
    return plan->pack_b ? (plan->nc + 4 * plan->job->kernel->nr) * plan->kc * bytes : 0;
}

/* Without memory the same loops run, more slowly, on the smallest blocks. */
__attribute__((noinline)) static void multiply_on_stack(struct plan plan, struct region region)
{
    _Alignas(CACHE_LINE) char memory[STACK_WORKSPACE_BYTES];
    plan.mc = plan.mr;
    plan.nc = 2 * plan.job->kernel->nr;
    while (packed_a_bytes(&plan) + packed_b_bytes(&plan) > STACK_WORKSPACE_BYTES)
        plan.kc--;
    plan.packed_a = memory;
    plan.packed_b = memory + packed_a_bytes(&plan);
    multiply_blocks(&plan, region);
}

/* A region whose A stays in L1 as it is needs none of the loops. */
static inline bool is_one_block(const struct job *job, struct region region)
{
    const struct product *product = job->product;
    return is_real_and_whole(product) && product->a.down == job->kernel->real_bytes &&
           product->k <= job->kc && !job->chained &&
           length(region.rows) * product->k * product->a.down <= SMALL_A &&
           product->ldc * length(region.columns) <= job->tuned->far_c &&
           length(region.columns) < FEW_STRIPS * job->kernel->nr;
}

void multiply_along_m(const struct job *job, struct region region)
{
    if (job->by_columns ? multiply_by_columns(job, region)
                        : job->product->k <= SHORT_SUM && multiply_short_sums(job, region))
        return;
    if (is_one_block(job, region)) {
        const struct product part = part_of(job->product, region);
        multiply_in_place(job->kernel, &part);
        return;
    }
    struct plan plan;
    plan.job = job;
    plan_scalars(&plan, region);
    plan_blocks(&plan, length(region.rows), length(region.columns));
    plan_packing(&plan, length(region.rows), length(region.columns));
    plan_tile_order(&plan, length(region.rows), length(region.columns));

    plan.packed_a = plan.packed_b = NULL;
    if (plan.source != IN_PLACE || plan.pack_b) {
        plan.packed_a = workspace(PACKED_BLOCKS, (size_t)(packed_a_bytes(&plan) + packed_b_bytes(&plan)));
        if (!plan.packed_a) {
            multiply_on_stack(plan, region);
            return;
        }
        plan.packed_b = plan.packed_a + packed_a_bytes(&plan);
    }
    multiply_blocks(&plan, region);
}

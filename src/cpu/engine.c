/* Vectors along m: the loops around the micro-kernel, and the choice of what to pack.
 *
 *     for NC columns of C          a KC×NC block of B stays in L3
 *       for KC steps of depth
 *         for MC rows of C         an MC×KC block of A stays in L2
 *           for NR columns         a strip: a KC×NR panel of B serves all its tiles
 *             for MR rows          a tile of C stays in registers (kernels/tile.h)
 */
#include "src/cpu/engine.h"

#include <stdint.h>

#include "src/cpu/multiply.h"
#include "src/cpu/workspace.h"

enum { FEW_PAGES = 96 << 10 }; /* the span of addresses that a block of A may cover and not be packed */
enum { L1_BYTES = 32 << 10 };
enum { FEW_STRIPS = 4 };
enum { BRIEF_TILE = 128 }; /* steps of depth, up to which a tile feels the cost of starting */
enum { STACK_WORKSPACE_BYTES = 16 << 10 };

/* Sizes count elements, complex or real. */
struct plan {
    const struct job *job;
    ptrdiff_t mr, mc, kc, nc;
    enum source source;
    enum fetch fetch;
    bool streams_a, pack_b, across;
    char *packed_a, *packed_b;
    double alpha, beta; /* what is left of them for the kernel */
    struct complex_factor factor;
};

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

/* The bytes of a block of A, which is as much as L2 is counted on to hold. */
static inline ptrdiff_t l2_bytes(const struct job *job)
{
    return (ptrdiff_t)job->tuned->mc * job->tuned->kc * job->kernel->real_bytes;
}

static inline bool a_is_far(const struct job *job, ptrdiff_t m)
{
    const struct product *product = job->product;
    return m * product->k * element_bytes(product->precision) * width_of(product) > 2 * l2_bytes(job);
}

/* Whether A is read in place as a few long streams, each prefetched some tiles ahead. Where those crowd each
 * other out of L1, a few strips repay packing after all. */
static inline bool streams_a(const struct plan *plan, ptrdiff_t m, ptrdiff_t n)
{
    const struct job *job = plan->job;
    const struct product *product = job->product;
    if (!job->tuned->down || plan->kc > STREAMS || n > job->tuned->thin || !is_real_and_whole(product) ||
        product->a.down != job->kernel->real_bytes)
        return false;
    return m > LOW_BLOCK && m * product->k * product->a.down > 2 * L1_BYTES &&
           (product->a.across % CROWDING_STRIDE != 0 || n < 2 * job->kernel->nr);
}

static void plan_blocks(struct plan *plan, ptrdiff_t m, ptrdiff_t n)
{
    const struct product *product = plan->job->product;
    const struct tuned *tuned = plan->job->tuned;
    const ptrdiff_t mc = over_width(product, tuned->mc), kc = over_width(product, tuned->kc);
    plan->mr = over_width(product, plan->job->kernel->mr);
    plan->nc = min(n, tuned->nc);
    plan->kc = length(next_block(0, product->k, plan->job->kc, 1));
    plan->streams_a = streams_a(plan, m, n);
    /* It is the block's area that has to fit L2, so a shallow block may be tall. */
    plan->mc = m * plan->kc <= mc * kc ? m : max(1, mc * kc / plan->kc / plan->mr) * plan->mr;
    /* A shallow A that comes from afar, for a few strips, is better kept in L1. */
    const ptrdiff_t bytes = element_bytes(product->precision) * width_of(product);
    if (n <= 2 * FEW_STRIPS * plan->job->kernel->nr && plan->kc <= 2 * STREAMS && !plan->streams_a &&
        a_is_far(plan->job, m))
        plan->mc = max(1, 2 * L1_BYTES / 3 / (plan->kc * plan->mr * bytes)) * plan->mr;
}

/* A compact block is read in place as fast as packed, unless it comes from L2 and its vectors straddle
 * cache lines. */
static bool a_is_compact(const struct plan *plan, ptrdiff_t m)
{
    const struct matrix a = plan->job->product->a;
    const ptrdiff_t vector = plan->job->kernel->lanes * plan->job->kernel->real_bytes;
    const bool aligned = (((intptr_t)a.data | a.across) & (vector - 1)) == 0;
    return a.across * plan->kc <= FEW_PAGES && (aligned || m * plan->kc * a.down <= SMALL_A);
}

/* Copying also fetches ahead, so an A from beyond L2 repays it sooner. */
static inline bool is_read_few_times(const struct plan *plan, ptrdiff_t m, ptrdiff_t n)
{
    return n < (a_is_far(plan->job, m) ? 2 : FEW_STRIPS) * plan->job->kernel->nr;
}

/* The kernel needs A's columns, and a complex B's, to be contiguous. Beyond that, packing pays only for
 * what is scattered and is read several times. */
static void plan_packing(struct plan *plan, ptrdiff_t m, ptrdiff_t n)
{
    const struct product *product = plan->job->product;
    const struct matrix b = product->b;
    const ptrdiff_t bytes = element_bytes(product->precision);
    const bool complex = is_complex(product->precision);
    if (complex || product->a.down != bytes)
        plan->source = PACKED;
    else if (plan->streams_a || is_read_few_times(plan, m, n) || m < plan->job->kernel->lanes ||
             a_is_compact(plan, m))
        plan->source = IN_PLACE;
    else
        plan->source = product->shape == WHOLE ? COPYING : PACKED;
    plan->pack_b = b.down != bytes && (complex || (is_scattered(plan->job, b, plan->kc) && m > plan->mr));
    /* A low block is done with its packed B so soon that it should never leave L2. */
    if (plan->pack_b && m <= LOW_BLOCK && plan->nc * plan->kc * bytes > l2_bytes(plan->job))
        plan->nc = max(l2_bytes(plan->job) / (2 * plan->kc * bytes), 2 * plan->job->kernel->nr);
}

/* Row by row, a low block makes fewer and longer runs of tiles. But it reads B again for each panel of A,
 * which more than a few panels repay only if the tiles are very brief. */
static inline bool repays_going_across(const struct plan *plan, ptrdiff_t m, ptrdiff_t n)
{
    enum { FEW_PANELS = 5, VERY_BRIEF_BYTES = 256 };
    const struct product *product = plan->job->product;
    const ptrdiff_t bytes = element_bytes(product->precision), depth = plan->kc * width_of(product);
    if (product->shape != WHOLE || n < FEW_STRIPS * plan->job->kernel->nr || m > LOW_BLOCK ||
        depth > BRIEF_TILE || n * max(2 * depth, m / 2) * bytes > l2_bytes(plan->job))
        return false;
    return m < FEW_PANELS * plan->mr || plan->kc * bytes <= VERY_BRIEF_BYTES;
}

/* Strip by strip, the first waits for all of a streamed A, and memory idles during the others. Row by row, it
 * comes in all the time. That gains nothing where a step of a panel is one cache line, with none to share. */
static inline bool shares_fetching(const struct plan *plan, ptrdiff_t m, ptrdiff_t n)
{
    const struct job *job = plan->job;
    const ptrdiff_t real = job->kernel->real_bytes;
    return plan->streams_a && n > MAX_NR && plan->mr * real > CACHE_LINE &&
           m * job->product->k * real > job->tuned->stream;
}

/* Prefetching pays for what comes from beyond L1 in a pattern that the processor does not see. */
static void plan_tile_order(struct plan *plan, ptrdiff_t m, ptrdiff_t n)
{
    const struct product *product = plan->job->product;
    const struct tuned *tuned = plan->job->tuned;
    const ptrdiff_t bytes = element_bytes(product->precision), depth = plan->kc * width_of(product);
    const bool sharing = shares_fetching(plan, m, n);
    plan->across = sharing || repays_going_across(plan, m, n);
    if (sharing)
        plan->fetch = FETCH_SHARE_OF_A;
    else if (plan->source == IN_PLACE && m * product->k * bytes > 2 * L1_BYTES)
        plan->fetch = FETCH_A_AND_B;
    else if (plan->source != IN_PLACE && (depth > BRIEF_TILE || tuned->fetch_packed_a) &&
             min(m, plan->mc) * depth * bytes > L1_BYTES)
        plan->fetch = tuned->fetch_packed_a ? FETCH_A_AND_B : FETCH_B;
    else
        plan->fetch = FETCH_NOTHING;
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

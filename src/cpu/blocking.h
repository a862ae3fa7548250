/* What engine.c decides for a region: the sizes of its blocks, what to pack, the order of the tiles and what
 * they prefetch. It is a header so that a small product pays for no calls. */
#ifndef MMULT_CPU_BLOCKING_H
#define MMULT_CPU_BLOCKING_H

#include <stdint.h>

#include "src/cpu/engine.h"
#include "src/cpu/multiply.h"

enum { FEW_PAGES = 96 << 10 }; /* the span of addresses that a block of A may cover and not be packed */
enum { L1_BYTES = 32 << 10 };
enum { FEW_STRIPS = 4 };
enum { BRIEF_TILE = 128 }; /* steps of depth, up to which a tile feels the cost of starting */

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

#endif

/* From the cost model to a plan: the kernel, the threads, kc, and each region's blocks and prefetching. */
#include "src/cpu/plan.h"

#include <math.h>

#include "src/cpu/cost.h"
#include "src/cpu/threads.h"
#include "src/cpu/workspace.h"

/* The small-k kernel reads A in the order of its addresses, where a tall tile would fetch each straddled line
 * twice. It would read its few columns of A again for each further column of C, so there tiles beat it. */
static bool is_large_gemv(const struct tuned *tuned, ptrdiff_t bytes, ptrdiff_t column_bytes, ptrdiff_t n)
{
    return tuned->column && n == 1 && column_bytes >= 512 && bytes > tuned->column;
}

/* What counts is one thread's share of A, since each has an L2 of its own. With very few columns, 10 streams
 * come faster than 32. A B that is not worth packing spans fewer pages with a small kc. */
static void plan_kc(struct plan *plan, struct view v)
{
    enum { LONG_COLUMN = 1024, FEW_STREAMS = 8 };
    const struct tuned *tuned = plan->tuned;
    const ptrdiff_t real = plan->kernel->real_bytes;
    const ptrdiff_t rows = plan->regions > 1 ? max(v.rows / plan->regions, min(v.rows, v.columns)) : v.rows;
    const ptrdiff_t bytes =
        v.a.down == real ? rows * (plan->k_splits > 1 ? v.k / plan->k_splits : v.k) * real : 0;
    const bool streamable = repays_streaming(tuned, v.columns);
    const ptrdiff_t scattering = scattering_cost(min(tuned->span, 3 * FEW_PAGES), v.b, v.rows, v.k);
    if (v.k > SEQUENTIAL_K && is_large_gemv(tuned, bytes, rows * real, v.columns)) {
        plan->micro_kernel = SMALL_K_COLUMNS;
    } else if (v.k > SEQUENTIAL_K && streamable && bytes > tuned->stream && rows * real >= LONG_COLUMN) {
        plan->kc = tuned->down ? min(FEW_STREAMS + v.columns * 3 / 2, STREAMS) : STREAMS;
    } else if (scattering > 0 && scattering <= PACK_B) {
        plan->kc = 2 * STREAMS;
    } else if (plan->pieces > 1 && v.rows / plan->regions >= TALL_REGION && !streamable && v.b.down == real) {
        /* Pieces that are shorter than MC leave room in L2 for a deeper block, and so fewer passes over C. */
        const ptrdiff_t piece_rows = round_up(v.rows / plan->regions / 2, plan->kernel->mr);
        plan->kc = max(plan->kc, min(plan->kc * tuned->mc / piece_rows, plan->kc * 3 / 2));
    }
    /* Streams that alias push each other out of L1, and then even a second pass over them repays packing. */
    plan->streams_a = tuned->down && streamable && min(plan->kc, v.k) <= STREAMS && rows > 5 * STREAMS &&
                      bytes > 2 * L1_BYTES &&
                      (v.a.across % ALIASING_STRIDE != 0 || v.columns < 2 * plan->kernel->nr);
}

enum { THREADS_WORTH = 64 }; /* So many times WORK take 100 µs, and hide a system call or a stolen piece. */

int threads_for(double work, const struct tuned *tuned)
{
    return work < 2.0 * tuned->thread_work
               ? 1
               : (int)fmin(work / tuned->thread_work,
                           thread_limit(work > THREADS_WORTH * (double)tuned->thread_work));
}

double pieces_for(double work, const struct tuned *tuned)
{
    return 1 + work / THREADS_WORTH / tuned->thread_work;
}

/* Threads that divide a small C all read the same long operands, so they split k first. Each split needs a C
 * of its own, and one thread adds those up. */
static int most_k_splits(const struct product *p)
{
    const ptrdiff_t long_enough = p->k / (4 * max(max(p->m, p->n), 2 * SEQUENTIAL_K));
    if (long_enough < 2)
        return 1;
    const ptrdiff_t worth_adding = (ptrdiff_t)sqrt((double)p->k / 64);
    const ptrdiff_t fitting = 1 + MAX_SPLIT_K_BYTES / p->n / split_k_ld(p);
    return (int)min(min(long_enough, worth_adding), fitting);
}

static void plan_threads(struct plan *plan)
{
    const struct product *p = plan->product;
    const double work = work_of(p);
    const int threads = threads_for(work, plan->tuned);
    if (threads == 1)
        return;
    const int most = (int)min(most_k_splits(p), threads);
    if (plan->split_accumulators) { /* Its one tile cannot be cut. */
        plan->k_splits = most;
        return;
    }
    plan->k_splits = threads / ((threads + most - 1) / most);
    plan->regions = threads / plan->k_splits;
    enum { MOST_HALVINGS = 3 }; /* Each cut between columns has the same rows of A packed once more. */
    const double side =
        fmax(sqrt((double)(p->m * p->n) / plan->regions), (double)max(p->m, p->n) / plan->regions);
    const double equal_pieces = fmin(pieces_for(work / threads, plan->tuned), side / LEAST_PIECE);
    plan->pieces = 1 + (int)min(ilogb(fmax(1, equal_pieces)), MOST_HALVINGS);
}

void plan_product(struct plan *plan, const struct product *p, enum sharing sharing)
{
    const struct tuned *tuned = tuned_for(p);
    *plan = serial_plan(p, kernel_for(p, USUAL), tuned, OUTER_PRODUCT, over_width(p, tuned->kc));
    const bool real_gemm = is_real_and_whole(p);
    if (real_gemm && repays_interleaving(p)) {
        plan->form = SWAPPED;
        plan->micro_kernel = INTERLEAVING;
    } else if (real_gemm) {
        const struct way way = cheapest_way(plan);
        plan->form = way.form;
        plan->micro_kernel = way.micro_kernel;
        plan->edge = way.edge;
    }
    const struct view view = view_of(p, plan->form);
    if (plan->form == DOT_PRODUCT) { /* NR lines of the longer side stay in L1, if they meet several tiles. */
        plan->kc = (min(p->m, p->n) <= 4 ? 16 << 10 : 4 << 10) >> (is_single(p->precision) ? 2 : 3);
    } else if (real_gemm && plan->micro_kernel != INTERLEAVING) {
        plan->kernel = cheapest_tile(p, tuned, view);
        plan->split_accumulators =
            plan->micro_kernel == TILE && !plan->edge && is_latency_bound(plan->kernel, view);
    }
    if (sharing == SHARED)
        plan_threads(plan);
    if (real_gemm && plan->form != DOT_PRODUCT && plan->micro_kernel == TILE)
        plan_kc(plan, view);
}

/* The kernel needs contiguous columns. A micro-panel of under 1 KiB is all overhead to pack by itself. */
static enum source source_of_a(const struct plan *plan, ptrdiff_t m, ptrdiff_t n, ptrdiff_t kc, bool far)
{
    const struct product *p = plan->product;
    const struct kernel *kernel = plan->kernel;
    if (is_complex(p->precision))
        return PACKED;
    if (p->a.down != kernel->real_bytes) {
        const bool tiny =
            p->k <= SEQUENTIAL_K && n <= 2 * kernel->nr && kernel->mr * kc * kernel->real_bytes <= 1024;
        return p->shape == WHOLE && (plan->micro_kernel != TILE || tiny) ? WHOLE_BLOCK : PACKED;
    }
    const bool once = plan->streams_a || plan->micro_kernel != TILE;
    if (once || rereading_cost(plan, m, kc, far) * (n / kernel->nr) <= copying_cost(kernel))
        return IN_PLACE;
    return p->shape == WHOLE ? COPYING : PACKED;
}

/* A row of tiles can share out the next micro-panel's prefetching only if a step of it is several lines. */
static bool can_share_prefetching(const struct plan *plan)
{
    return plan->kernel->mr * plan->kernel->real_bytes > CACHE_LINE;
}

static bool shares_prefetching(const struct plan *plan, ptrdiff_t n)
{
    return plan->streams_a && n > MAX_NR && can_share_prefetching(plan);
}

/* Below the tuned AHEAD, k is so small that a tile is over before what it prefetches arrives. */
static bool has_brief_tiles(const struct plan *plan)
{
    return plan->micro_kernel == TILE &&
           plan->product->k * width_of(plan->product) < plan->tuned->prefetching_k;
}

/* With the loop over n inside, a block of up to 12 vectors, or 24 in brief tiles, makes a few long loops of
 * tiles and not many short ones. That pays while a tile has at most 128 steps and B stays in L2. A streamed A
 * goes that way too, so that each tile can prefetch a share of the next micro-panel; else the first pass
 * waits for all of A, and memory then idles. */
static bool goes_across(const struct blocking *by, const struct plan *plan, ptrdiff_t m, ptrdiff_t n,
                        ptrdiff_t l2)
{
    enum { FEW_VECTORS = 12, FEW_STEPS = 128 };
    const struct product *p = plan->product;
    const ptrdiff_t steps = by->kc * width_of(p), vectors = FEW_VECTORS << has_brief_tiles(plan);
    return shares_prefetching(plan, n) ||
           (p->shape == WHOLE && n >= 4 * plan->kernel->nr &&
            m * width_of(p) <= vectors * plan->kernel->lanes && steps <= FEW_STEPS &&
            n * max(2 * steps, m / 2) * element_bytes(p->precision) <= l2);
}

/* Prefetches take the loads' ports, so they pay only for what comes from beyond L1. Brief tiles prefetch only
 * an A that is streamed from beyond L2. */
static enum prefetch prefetch_for(const struct blocking *by, const struct plan *plan, ptrdiff_t m,
                                  ptrdiff_t n)
{
    const struct product *p = plan->product;
    const ptrdiff_t element = element_bytes(p->precision);
    if (has_brief_tiles(plan) && !(plan->streams_a && m * (p->k + n) * element > BEYOND_L2))
        return PREFETCH_NOTHING;
    if (shares_prefetching(plan, n))
        return PREFETCH_SHARE_OF_A;
    const bool beyond_l1 = by->source == IN_PLACE ? m * p->k * element > 2 * L1_BYTES
                                                  : plan->tuned->prefetching_k &&
                                                        by->mc * by->kc * width_of(p) * element > L1_BYTES;
    return beyond_l1 ? PREFETCH_A_AND_B : PREFETCH_NOTHING;
}

/* Brief tiles do it further down the columns, and only if A and C may come from memory. In vain, it costs
 * them 2% from k = 16 on, but up to 8% below, where they must be surer. */
static bool prefetches_c(const struct plan *plan)
{
    const struct product *p = plan->product;
    const ptrdiff_t c_bytes = p->ldc * p->n, a_bytes = p->m * p->k * element_bytes(p->precision);
    if (has_brief_tiles(plan))
        return a_bytes + c_bytes > (p->k < 16 ? 2 : 1) * (ptrdiff_t)plan->tuned->stream;
    return c_bytes > (plan->micro_kernel == TILE ? plan->tuned->far_c : LARGE_C);
}

void plan_blocking(struct blocking *by, const struct plan *plan, ptrdiff_t m, ptrdiff_t n)
{
    const struct product *p = plan->product;
    const ptrdiff_t element = element_bytes(p->precision), packed = element * width_of(p);
    /* A block of A is as much as L2 is counted on to hold. */
    const ptrdiff_t l2 = (ptrdiff_t)plan->tuned->mc * plan->tuned->kc * plan->kernel->real_bytes;
    const bool far = m * p->k * packed > 2 * l2;
    by->mr = over_width(p, plan->kernel->mr);
    by->kc = length(next_block(0, p->k, plan->kc, 1));
    by->source = source_of_a(plan, m, n, by->kc, far);
    by->realign = may_realign(plan->tuned, m * p->k * element);
    by->pack_b = p->b.down != element &&
                 (is_complex(p->precision) || (plan->micro_kernel == TILE &&
                                               scattering_cost(plan->tuned->span, p->b, m, by->kc) > PACK_B));

    /* It is the block's area that has to fit, unless A is passed over only once: by a GEMV, or by rows of
     * tiles that share their prefetching. A block that is used at once, or few times, is better in L1. */
    const bool gemv = plan->micro_kernel == SMALL_K_COLUMNS && p->k > SMALL_K;
    ptrdiff_t room = l2;
    if (gemv || (plan->streams_a && (n <= plan->kernel->nr || can_share_prefetching(plan))))
        room = PTRDIFF_MAX;
    else if (by->source == WHOLE_BLOCK || plan->micro_kernel == SMALL_K_COLUMNS)
        room = IN_L1;
    else if (far && !plan->streams_a && n <= 8 * plan->kernel->nr && by->kc <= 2 * STREAMS)
        room = 2 * L1_BYTES / 3;
    by->mc = m * by->kc * packed <= room ? m : max(1, room / (by->kc * packed * by->mr)) * by->mr;
    /* NC keeps B in L3 for the next block of A. If there is none, it would only have A packed again. */
    by->nc = by->mc >= m && !by->pack_b && by->source != IN_PLACE ? n : min(n, plan->tuned->nc);
    /* A streamed A updates C after every few steps of k, so a band of C has to stay in L2. */
    enum { BAND_BYTES = 768 << 10 };
    const bool banded = plan->streams_a && p->k > by->kc && m * n * element > BAND_BYTES;
    by->band = banded ? round_up(BAND_BYTES / (n * element), by->mr) : m;
    by->across = goes_across(by, plan, m, n, l2);
    by->prefetch = prefetch_for(by, plan, m, n);
    by->prefetch_c = prefetches_c(plan);
    by->c_down = has_brief_tiles(plan) ? plan->tuned->down : 0;
}

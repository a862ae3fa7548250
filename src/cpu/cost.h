/* The cost model. Each choice in a plan takes the cheapest of a few ways, by the estimates here:
 *
 *     cost = FMAs + epilogues + getting A to the kernel + getting B to the kernel
 *
 * The unit is a tenth of the time of one FMA instruction, or about a twentieth of a cycle. The constants come
 * from timing every way on thousands of random shapes; those that differ most between processors are in
 * `struct tuned`. It is all inline, because a small product is over in 100 ns. */
#pragma once

#include <stdint.h>

#include "src/cpu/plan.h"

/* A tile pays for each FMA and each broadcast of B, and at least the FMAs' latency in each step of k. Its
 * epilogue pays for each vector and each column of C. */
enum { FMA = 10, BROADCAST = 5, LATENCY = 65, UPDATE = 40, COLUMN = 10 };
/* For starting a pass that packs, one that transposes C, the loops around a kernel, and C's edge. */
enum { PACK_START = 200, SWAP_START = 700, LOOPS_START = 1200, EDGE_START = 8000 };

enum { IN_L1 = L1_BYTES / 2, BEYOND_L2 = 1 << 20, BEYOND_CACHES = 4 << 20 };

/* A real product as the outer-product kernels see it, with vectors down the columns of a. */
struct view {
    struct matrix a, b;
    ptrdiff_t rows, columns, k;
};

FOLDED struct view view_of(const struct product *p, enum form form)
{
    return form == SWAPPED ? (struct view){transposed(p->b), transposed(p->a), p->n, p->m, p->k}
                           : (struct view){copy_of_matrix(&p->a), copy_of_matrix(&p->b), p->m, p->n, p->k};
}

FOLDED ptrdiff_t vectors_for(const struct kernel *kernel, ptrdiff_t count)
{
    return (count + kernel->lanes - 1) >> __builtin_ctzl((size_t)kernel->lanes);
}

FOLDED bool is_avx512(const struct kernel *kernel)
{
    return kernel->lanes * kernel->real_bytes == CACHE_LINE;
}

/* Through a long k, a tiny C gets two or four sets of accumulators, whose FMAs overlap. */
FOLDED bool repays_splitting(ptrdiff_t accumulators, ptrdiff_t k)
{
    return accumulators <= LATENCY_BOUND && k > 2 * SEQUENTIAL_K;
}

/* The least that a step of k can take. */
FOLDED ptrdiff_t latency_of(ptrdiff_t accumulators, ptrdiff_t k)
{
    return repays_splitting(accumulators, k) ? LATENCY / 3 : LATENCY;
}

/* A broadcast that feeds several FMAs hides behind them: wholly with vectors of 32 bytes or less, and partly
 * on AVX-512. From beyond L2 it does not, on AVX-512 or where B's rows are scattered. */
FOLDED ptrdiff_t broadcast_cost(const struct kernel *kernel, struct view v)
{
    const ptrdiff_t real = kernel->real_bytes;
    const bool large = v.k * v.columns * real > BEYOND_L2;
    if (v.rows <= kernel->lanes || (large && (v.b.down != real || is_avx512(kernel))))
        return BROADCAST;
    return is_avx512(kernel) ? BROADCAST * 2 / 3 : 0;
}

/* Idle lanes cost as much as busy ones. Without masks, a part of a vector is stored number by number. */
FOLDED ptrdiff_t tile_cost(const struct kernel *kernel, struct view v, ptrdiff_t latency)
{
    const ptrdiff_t vectors = vectors_for(kernel, v.rows), broadcast = broadcast_cost(kernel, v);
    const ptrdiff_t stores = v.rows >= kernel->lanes ? 1 : is_avx512(kernel) ? 3 : v.rows + 1;
    return max((FMA * vectors + broadcast) * v.columns, latency) * v.k +
           (UPDATE * vectors + COLUMN * stores) * v.columns;
}

/* Of making the columns of x contiguous. Number by number, or from beyond L2, it takes 2.25 times as long. */
FOLDED ptrdiff_t packing_cost(const struct plan *plan, struct matrix x, ptrdiff_t rows, ptrdiff_t columns)
{
    const ptrdiff_t real = plan->kernel->real_bytes;
    if (x.down == real)
        return 0;
    const bool slow = min(rows, columns) < 4 || rows * columns * real > BEYOND_L2;
    const ptrdiff_t moved = slow ? 9 * rows * columns >> 2 : ((rows + 3) & -4) * ((columns + 3) & -4);
    return PACK_START + plan->tuned->pack * moved;
}

/* Of transposing so many rows into C. Interleaving them takes a shuffle for each row in each vector. */
FOLDED ptrdiff_t swapping_cost(const struct plan *plan, ptrdiff_t rows)
{
    const struct product *p = plan->product;
    const bool gapless = rows <= plan->kernel->most_interleaved && p->ldc == rows * plan->kernel->real_bytes;
    const ptrdiff_t interleaved = gapless ? p->n & -plan->kernel->lanes : 0;
    return SWAP_START + rows * (2 * FMA * rows * vectors_for(plan->kernel, interleaved) +
                                plan->tuned->transpose_into_c * (p->n - interleaved));
}

/* The dot-product kernel loads each vector of the longer side, besides its FMAs. Those as long as a cache
 * line nearly always straddle two, which holds up the FMAs once the shorter side is several tiles. */
FOLDED ptrdiff_t dot_product_cost(const struct plan *plan)
{
    const struct product *p = plan->product;
    const ptrdiff_t dots = p->m * p->n, lines = max(p->m, p->n);
    const ptrdiff_t fma = FMA + (!is_avx512(plan->kernel) ? 1 : min(p->m, p->n) <= MAX_NR ? 2 : 4);
    const ptrdiff_t step = fma * dots + 5 * lines;
    const ptrdiff_t packing =
        packing_cost(plan, transposed(p->a), p->k, p->m) + packing_cost(plan, p->b, p->k, p->n);
    return vectors_for(plan->kernel, p->k) * step + plan->tuned->reduce_lanes * dots +
           (packing ? LOOPS_START + packing : 0);
}

struct way {
    ptrdiff_t cost;
    enum form form;
    enum micro_kernel micro_kernel;
    ptrdiff_t edge;
};

FOLDED void consider(struct way *best, struct way other)
{
    if (other.cost < best->cost)
        *best = other;
}

/* The small-k kernel's aligned stores cost a quarter of a tile's, which straddle cache lines, but the ends of
 * a column cost three vectors. Its loads of A outweigh that at k = 4, or as split loads at 3. It must cut the
 * columns to keep A in L1, which a C from memory takes badly. The transposing kernel packs nothing. */
FOLDED struct way cheapest_outer_product(const struct plan *plan, enum form form, ptrdiff_t extra)
{
    enum { SMALL_K_START = 300, TRANSPOSE_START = 120, TRANSPOSE_STEP = 30 };
    const struct kernel *kernel = plan->kernel;
    const struct view v = view_of(plan->product, form);
    const ptrdiff_t vectors = vectors_for(kernel, v.rows), packing = packing_cost(plan, v.a, v.rows, v.k);
    const ptrdiff_t column_bytes = v.rows * kernel->real_bytes;
    const ptrdiff_t latency = latency_of(vectors * v.columns, v.k);
    struct way best = {extra + packing + tile_cost(kernel, v, latency), form, TILE, 0};
    if (v.rows < kernel->lanes && column_bytes != NARROW_BYTES)
        return best;
    const bool straddles = form == OUTER_PRODUCT && v.columns > 2 && plan->product->ldc % CACHE_LINE != 0;
    if ((is_avx512(kernel) ? v.k <= 2 && straddles : v.k < SMALL_K) &&
        (column_bytes * v.k <= IN_L1 || column_bytes * v.columns <= BEYOND_CACHES)) {
        const ptrdiff_t column = (vectors + 3) * (plan->tuned->split_load * v.k + UPDATE / 4);
        consider(&best, (struct way){extra + packing + SMALL_K_START + column * v.columns, form,
                                     SMALL_K_COLUMNS, 0});
    }
    if (packing && v.columns <= SKINNY_N && v.k >= 4 && v.k <= 4 * SEQUENTIAL_K) {
        const ptrdiff_t step = max(TRANSPOSE_STEP + FMA * v.columns, v.k > SEQUENTIAL_K ? LATENCY + FMA : 0);
        const ptrdiff_t vector = step * ((v.k + 3) & -4) + UPDATE * v.columns;
        consider(&best, (struct way){extra + TRANSPOSE_START + vector * vectors, form, TRANSPOSING, 0});
    }
    return best;
}

/* If B's rows are contiguous, C's last few rows can have their lanes along n, and spare the tiles a mostly
 * idle vector. So few rows wait for B, which doubles their cost, and they must save 3%. */
FOLDED void consider_an_edge(struct way *best, const struct plan *plan)
{
    const struct product *p = plan->product;
    const struct kernel *kernel = plan->kernel;
    const ptrdiff_t edge = p->m & (kernel->lanes - 1);
    if (best->micro_kernel != TILE || !edge || edge == p->m || p->b.across != kernel->real_bytes)
        return;
    struct view swapped = view_of(p, SWAPPED);
    swapped.columns = edge;
    const ptrdiff_t saved = FMA * p->k * p->n;
    const ptrdiff_t added = EDGE_START + 2 * tile_cost(kernel, swapped, LATENCY) + swapping_cost(plan, edge);
    consider(best, (struct way){best->cost + best->cost / 32 - saved + added, OUTER_PRODUCT, TILE, edge});
}

/* The form and the micro-kernel of a real product. The plan has its product, its tuning and the usual kernel.
 * The other two forms block less well for the caches, so they must save 6%. A way whose least part is already
 * too dear is not worked out. */
FOLDED struct way cheapest_way(const struct plan *plan)
{
    const struct product *p = plan->product;
    const struct way dots = {p->k > SEQUENTIAL_K ? dot_product_cost(plan) : PTRDIFF_MAX, DOT_PRODUCT, TILE,
                             0};
    const ptrdiff_t least_tile = latency_of(min(p->m, p->n), p->k) * p->k;
    if (dots.cost < least_tile)
        return dots;
    struct way best = cheapest_outer_product(plan, OUTER_PRODUCT, 0);
    if (best.cost > EDGE_START)
        consider_an_edge(&best, plan);
    best.cost -= best.cost >> 4;
    const ptrdiff_t swapping = is_own_transpose(p) ? 0 : swapping_cost(plan, p->m);
    if (swapping + least_tile < best.cost)
        consider(&best, cheapest_outer_product(plan, SWAPPED, swapping));
    consider(&best, dots);
    return best;
}

/* Whether C is one small tile, whose few accumulators would wait for each other through a long k. */
FOLDED bool is_latency_bound(const struct kernel *kernel, struct view v)
{
    return repays_splitting(vectors_for(kernel, v.rows) * v.columns, v.k) &&
           next_mr(v.rows, kernel->mr, kernel->lanes) == v.rows;
}

/* Getting A and B to the kernel: each is read in place, or packed, or read in place with a small kc. */

/* Lines that lie a multiple of this apart alias: they fall in 4 of L1's 64 sets. */
enum { ALIASING_STRIDE = 1024 };
/* The columns of an operand that the hardware prefetches at once, and the bytes that L1's TLB spares it. */
enum { STREAMS = 32, FEW_PAGES = 96 << 10 };
/* For an element of B: packing it, against the extra cost of reading it in place for each row of C. */
enum { PACK_B = 160, SCATTERED = 1, ALIASED = 3 };

/* The loads of one step of k over all of C. A vector of A, from L2, costs two thirds more than a broadcast.
 * But the broadcasts from a transposed B share a cache line, of which a wider tile wastes less. */
FOLDED ptrdiff_t loads_cost(const struct kernel *kernel, const struct tuned *tuned, struct view v)
{
    const ptrdiff_t passes = (v.columns + kernel->nr - 1) / kernel->nr,
                    panels = (v.rows + kernel->mr - 1) / kernel->mr;
    return 8 * passes * vectors_for(kernel, v.rows) +
           (v.b.down == kernel->real_bytes ? BROADCAST : tuned->row_broadcast) * panels * v.columns;
}

/* Only AVX-512 has several. Half-length vectors stay, unless one wide tile replaces two latency-bound. */
FOLDED const struct kernel *cheapest_tile(const struct product *p, const struct tuned *tuned, struct view v)
{
    const struct kernel *usual = kernel_along(p, v.rows, v.columns), *wide = kernel_for(p, WIDE);
    const bool may_widen = v.columns > usual->nr && usual != wide && v.k > SMALL_K &&
                           (usual->lanes == wide->lanes || (v.columns <= MAX_NR && v.k > SEQUENTIAL_K));
    return may_widen && loads_cost(wide, tuned, v) < loads_cost(usual, tuned, v) ? wide : usual;
}

/* A deep block of a large A is more streams than the hardware prefetches, and stalls. A small kc pays instead
 * with an epilogue for each column of C. The tuned THIN is the stalls' cost in epilogues. */
static inline bool repays_streaming(const struct tuned *tuned, ptrdiff_t columns)
{
    return columns <= tuned->skinny_n;
}

/* For packing a vector of A on first use. Where that is a whole cache line, the pass waits for L2 to supply
 * both it and the line that it goes to, and takes twice as long as one that only reads. */
static inline ptrdiff_t copying_cost(const struct kernel *kernel)
{
    return is_avx512(kernel) ? 72 : 20;
}

/* For reading a vector of A again in place. A block that spans few pages is read as fast as packed, unless
 * its vectors straddle cache lines and come from L2. Packing also prefetches, so an A from beyond L2 repays
 * it sooner. */
static inline ptrdiff_t rereading_cost(const struct plan *plan, ptrdiff_t rows, ptrdiff_t kc, bool far)
{
    const struct kernel *kernel = plan->kernel;
    const struct matrix a = plan->product->a;
    const bool aligned =
        (((size_t)a.data | (size_t)a.across) & (size_t)(kernel->lanes * kernel->real_bytes - 1)) == 0;
    const bool compact = a.across * kc <= FEW_PAGES && (aligned || rows * kc * a.down <= IN_L1);
    return compact || rows < kernel->lanes ? 0 : (far ? 2 : 1) * plan->tuned->reread;
}

/* For an element of a transposed B in place, whose rows lie in lines, and soon in pages, of their own. */
static inline ptrdiff_t scattering_cost(ptrdiff_t span, struct matrix b, ptrdiff_t rows, ptrdiff_t kc)
{
    enum { SHORT_STRIDE = 640 }; /* up to which the hardware prefetches the next row */
    const bool aliased = b.down % ALIASING_STRIDE == 0;
    if (b.down <= SHORT_STRIDE || b.down * kc <= (aliased ? FEW_PAGES : span))
        return 0;
    return rows * (aliased ? ALIASED : SCATTERED);
}

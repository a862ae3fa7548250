#include "src/cpu/plan.h"

#include <math.h>

#include "src/cpu/workspace.h"
#include "src/include/mmult.h"

/* Costs count the times of one FMA instruction. These were fitted to the timings of all three directions on
 * random shapes, and matter less than those that are tuned. */
static const float LEAST_STEP = 6.5F, BROADCAST = 0.5F, UPDATE_OF_C = 5; /* of a tile */
static const float DOT_STEP = 1.1F, STRADDLING_DOT_STEP = 1.45F, STRADDLING_LINE = 0.5F;
static const float TO_START_PACKING = 30, TO_START_TURNING = 80;

enum { BEYOND_L2 = 1 << 20 };

static inline float vectors_for(const struct job *job, ptrdiff_t count)
{
    return (float)((count + job->kernel->lanes - 1) >> __builtin_ctzl((size_t)job->kernel->lanes));
}

/* Of making the columns of x contiguous. It is slower number by number, or while it waits for memory. */
static inline float packing_cost(const struct job *job, struct matrix x, ptrdiff_t rows, ptrdiff_t columns)
{
    const ptrdiff_t real = job->kernel->real_bytes;
    if (x.down == real)
        return 0;
    const bool slow = min(rows, columns) < 4 || rows * columns > BEYOND_L2 / 4 >> (real / 8);
    const float moved =
        slow ? 2.3F * (float)(rows * columns) : (float)(round_up(rows, 4) * round_up(columns, 4));
    return TO_START_PACKING + job->tuned->pack * moved;
}

/* With vectors down the columns of a, which has `rows` rows. Idle lanes cost as much as busy ones. */
static inline float tiles_cost(const struct job *job, struct matrix a, ptrdiff_t rows, ptrdiff_t columns)
{
    const ptrdiff_t k = job->product->k;
    const float step = (vectors_for(job, rows) + BROADCAST) * (float)columns;
    return (step > LEAST_STEP ? step : LEAST_STEP) * ((float)k + UPDATE_OF_C) + packing_cost(job, a, rows, k);
}

/* Each vector of the longer side's lines is loaded, besides its FMAs. Vectors as long as a cache line nearly
 * always straddle two, and then the tile waits for its loads. */
static inline float dots_cost(const struct job *job)
{
    const struct product *p = job->product;
    const float dots = (float)(p->m * p->n), lines = (float)max(p->m, p->n);
    const float step = job->kernel->lanes * job->kernel->real_bytes < CACHE_LINE
                           ? DOT_STEP * (dots + lines)
                           : STRADDLING_DOT_STEP * dots + STRADDLING_LINE * lines;
    return vectors_for(job, p->k) * step + job->tuned->fold * dots +
           packing_cost(job, transposed(p->a), p->k, p->m) + packing_cost(job, p->b, p->k, p->n);
}

static inline enum direction cheapest_direction(const struct job *job)
{
    const struct product *p = job->product;
    const bool one_row = p->ldc == job->kernel->real_bytes;
    const float turning = one_row ? 0 : TO_START_TURNING + job->tuned->turn * (float)(p->m * p->n);
    /* The other two block less well for the caches, so a near tie goes to the first. */
    const float along_m = 0.95F * tiles_cost(job, p->a, p->m, p->n);
    const float along_n = tiles_cost(job, transposed(p->b), p->n, p->m) + turning;
    const float along_k = p->k > SHORT_SUM ? dots_cost(job) : INFINITY;
    return along_m <= along_n && along_m <= along_k ? ALONG_M : along_n <= along_k ? ALONG_N : ALONG_K;
}

/* The column kernel reads its columns of A again for each column of C, so each further one needs a much
 * larger A to repay it. Tiles that prefetch down the columns beat it from two on. */
static inline bool repays_streaming_by_columns(const struct tuned *tuned, ptrdiff_t bytes,
                                               ptrdiff_t column_bytes, ptrdiff_t columns)
{
    if (!tuned->column || columns > (tuned->down ? 1 : 4) || column_bytes < (tuned->down ? 2048 : 4096))
        return false;
    return bytes > tuned->column * columns * columns * columns;
}

/* The product as its tiles see it, with vectors down the columns of a. */
struct view {
    struct matrix a, b;
    ptrdiff_t rows, columns;
};

static inline struct view view_of(const struct job *job)
{
    const struct product *p = job->product;
    return job->direction == ALONG_M ? (struct view){p->a, p->b, p->m, p->n}
                                     : (struct view){transposed(p->b), transposed(p->a), p->n, p->m};
}

/* Each strip reads all of A, so with few of them it pays to save one. A tile of one vector also has too few
 * sums unless it is wide. But rows that just make one of the usual tiles are better not cut in two. */
static inline bool repays_wide_tile(const struct kernel *usual, struct view view, ptrdiff_t k)
{
    enum { FEW_COLUMNS = 32 };
    if (k <= MOST_SHALLOW || view.columns <= USUAL_NR ||
        (view.rows > usual->mr - usual->lanes && view.rows <= usual->mr))
        return false;
    const bool saves_a_strip = (view.columns - 1) / MAX_NR < (view.columns - 1) / USUAL_NR;
    return (saves_a_strip && view.columns <= FEW_COLUMNS) || (view.rows <= usual->lanes && k > SHORT_SUM);
}

static inline void plan_tile(struct job *job, struct view view)
{
    const struct product *p = job->product;
    job->kernel = kernel_along(p, view.rows);
    if (job->kernel == kernel_for(p) && repays_wide_tile(job->kernel, view, p->k))
        job->kernel = wide_kernel_for(p);
    job->chained = p->k > 2 * SHORT_SUM && view.rows <= job->kernel->mr &&
                   vectors_for(job, view.rows) * (float)view.columns <= MOST_CHAINED;
}

/* A block of depth kc reads an operand as kc streams, if its columns lie far apart. Where it is used only a
 * few times, the block must be shallow enough for the processor to prefetch them all. Fewer streams
 * come faster, but each block updates all of C, so more columns want more depth. What counts is one thread's
 * share of A, since each has an L2 of its own. */
static inline void plan_depth(struct job *job, struct view view)
{
    enum { LONG_COLUMN_BYTES = 1024, FEW_STREAMS = 8 };
    const struct tuned *tuned = job->tuned;
    const ptrdiff_t real = job->kernel->real_bytes, columns = view.columns;
    const ptrdiff_t k = job->slices > 1 ? job->product->k / job->slices : job->product->k;
    const ptrdiff_t rows =
        job->regions > 1 ? max(view.rows / job->regions, min(view.rows, columns)) : view.rows;
    const ptrdiff_t streamed = view.a.down == real && rows * real >= LONG_COLUMN_BYTES ? rows * k * real : 0;
    /* Such a B is slow in place at any depth, which several panels of A would feel. */
    const bool repays_packing_b = view.b.down % CROWDING_STRIDE == 0 && view.rows > 6 * job->kernel->mr;
    job->by_columns = repays_streaming_by_columns(tuned, streamed, rows * real, columns);
    if (job->by_columns)
        job->kc = MOST_SHALLOW;
    else if (columns <= tuned->thin && streamed > tuned->stream)
        job->kc = tuned->down ? min(FEW_STREAMS + columns * 3 / 2, STREAMS) : STREAMS;
    else if (view.rows <= LOW_BLOCK && is_scattered(job, view.b, job->product->k) && !repays_packing_b)
        job->kc = 2 * STREAMS;
}

/* A strip of y must stay in L1 if it is to meet several tiles of x. */
static inline void plan_dots(struct job *job)
{
    const ptrdiff_t line_bytes = min(job->product->m, job->product->n) <= 4 ? 16 << 10 : 4 << 10;
    job->kc = is_single(job->product->precision) ? line_bytes / 4 : line_bytes / 8;
}

int threads_for(double work, const struct tuned *tuned)
{
    return work < 2.0 * tuned->thread_work ? 1
                                           : (int)fmin(work / tuned->thread_work, mmult_get_num_threads());
}

int pieces_for(double work, const struct tuned *tuned)
{
    enum { MOST_PIECES = 4, THREADS_WORTH = 64 };
    return (int)fmin(1 + work / THREADS_WORTH / tuned->thread_work, MOST_PIECES);
}

/* Threads that divide a small C all read the same long operands, so they divide the depth first. Each slice
 * needs a C of its own, and one thread adds those up. */
static int most_slices(const struct product *p)
{
    const ptrdiff_t long_enough = p->k / (4 * max(max(p->m, p->n), 2 * SHORT_SUM));
    if (long_enough < 2)
        return 1;
    const ptrdiff_t worth_adding = (ptrdiff_t)sqrt((double)p->k / 64);
    const ptrdiff_t fitting = 1 + MAX_SLICES_BYTES / p->n / sums_ld(p);
    return (int)min(min(long_enough, worth_adding), fitting);
}

static void plan_threads(struct job *job)
{
    const struct product *p = job->product;
    const double work = work_of(p);
    const int threads = threads_for(work, job->tuned);
    if (threads == 1)
        return;
    const int most = (int)min(most_slices(p), threads);
    if (job->chained) { /* Its one tile cannot be cut. */
        job->slices = most;
        return;
    }
    job->slices = threads / ((threads + most - 1) / most);
    job->regions = threads / job->slices;
    const double side =
        fmax(sqrt((double)(p->m * p->n) / job->regions), (double)max(p->m, p->n) / job->regions);
    job->pieces = (int)fmax(1, fmin(pieces_for(work / threads, job->tuned), side / LEAST_PIECE));
}

void plan_job(struct job *job, const struct product *product, enum sharing sharing)
{
    const struct tuned *tuned = tuned_for(product);
    *job = (struct job){
        product, kernel_for(product), tuned, ALONG_M, over_width(product, tuned->kc), false, false, 1, 1, 1};
    const bool any_way = is_real_and_whole(product);
    if (any_way)
        job->direction = cheapest_direction(job);
    if (job->direction == ALONG_K)
        plan_dots(job);
    else if (any_way)
        plan_tile(job, view_of(job));
    if (sharing == SHARED)
        plan_threads(job);
    if (any_way && job->direction != ALONG_K && product->k > SHORT_SUM)
        plan_depth(job, view_of(job));
}

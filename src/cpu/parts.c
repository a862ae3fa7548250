/* Sharing a product among threads.
 *
 * C is cut into regions of equal work, and each thread computes one from start to finish with its own
 * packed blocks. If C is small, the depth is cut into slices too, whose sums are added afterwards, in order.
 * So threads never wait for each other, and no sum's order depends on their timing. */
#include "src/cpu/engine.h"
#include "src/cpu/multiply.h"
#include "src/cpu/pool.h"
#include "src/cpu/workspace.h"

/* The elements (i, j) with i ≥ j, i < rows and j < columns. */
static ptrdiff_t lower_corner(ptrdiff_t rows, ptrdiff_t columns)
{
    columns = min(columns, rows);
    return columns * rows - columns * (columns - 1) / 2;
}

/* The elements of a region that belong to the shape. */
static ptrdiff_t area(enum shape shape, struct region region)
{
    if (shape == WHOLE)
        return length(region.rows) * length(region.columns);
    const struct range i = shape == LOWER ? region.rows : region.columns;
    const struct range j = shape == LOWER ? region.columns : region.rows;
    return lower_corner(i.end, j.end) - lower_corner(i.first, j.end) - lower_corner(i.end, j.first) +
           lower_corner(i.first, j.first);
}

/* Where to cut one side of the region, in steps of `unit`, so that the first piece is nearest to `wanted`
 * in area. Each piece keeps at least one unit. */
static ptrdiff_t find_cut(enum shape shape, struct region region, bool cut_rows, ptrdiff_t unit,
                          ptrdiff_t wanted)
{
    struct range *side = cut_rows ? &region.rows : &region.columns;
    ptrdiff_t low = 1, high = length(*side) / unit - 1;
    if (shape == WHOLE) {
        const ptrdiff_t step = unit * length(cut_rows ? region.columns : region.rows);
        return side->first + max(low, min(high, (wanted + step / 2) / step)) * unit;
    }
    while (low < high) {
        const ptrdiff_t middle = (low + high) / 2;
        side->end = side->first + middle * unit + unit / 2;
        if (area(shape, region) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return side->first + low * unit;
}

/* Square regions read the least of A and B, and at a tie cutting the rows spares packing the same A twice.
 * But two threads then write to one cache line in every column, which only a long column makes up for; and
 * the more columns there are, the less that packing matters. The engine cuts a region's rows into blocks
 * anyway, so for pieces that is nearly free, until they are very flat. */
static bool prefers_rows(const struct job *job, struct region region, bool into_pieces)
{
    enum { LONG_COLUMN = 16384, FOR_EACH_COLUMN = 128 };
    const ptrdiff_t rows = length(region.rows), columns = length(region.columns);
    if (into_pieces)
        return (rows >= 2 * LEAST_PIECE && 4 * rows >= columns) || rows >= columns;
    return rows >= columns && rows * (job->product->k + 8) >= max(LONG_COLUMN, FOR_EACH_COLUMN * columns);
}

/* Halves the count and the region together until one is left. */
static struct region share_of(const struct job *job, struct region region, int number, int count,
                              bool into_pieces)
{
    const struct product *product = job->product;
    const ptrdiff_t line = CACHE_LINE / element_bytes(product->precision);
    const ptrdiff_t row_unit = into_pieces ? max(line, over_width(product, job->kernel->mr)) : line;
    const ptrdiff_t column_unit = job->direction == ALONG_N ? line : job->kernel->nr;
    while (count > 1) {
        const ptrdiff_t rows = length(region.rows), columns = length(region.columns);
        const bool cut_rows =
            rows >= 2 * row_unit && (prefers_rows(job, region, into_pieces) || columns < 2 * column_unit);
        if (!cut_rows && columns < 2 * column_unit)
            return number == 0 ? region : (struct region){0};
        const int first_count = count / 2;
        const ptrdiff_t wanted = area(product->shape, region) / count * first_count;
        const ptrdiff_t cut =
            find_cut(product->shape, region, cut_rows, cut_rows ? row_unit : column_unit, wanted);
        struct range *side = cut_rows ? &region.rows : &region.columns;
        if (number < first_count) {
            side->end = cut;
            count = first_count;
        } else {
            side->first = cut;
            number -= first_count;
            count -= first_count;
        }
    }
    return region;
}

static void multiply_region(const struct job *job, struct region region)
{
    if (!(job->direction == ALONG_N && multiply_along_n(job, region)) &&
        !(job->direction == ALONG_K && multiply_along_k(job, region)))
        multiply_along_m(job, region);
}

struct shared_job {
    struct job job;
    struct product product;
    char *sums; /* of every slice but the first, which goes straight into C */
};

static char *sums_of(const struct shared_job *shared, int slice)
{
    return shared->sums + (slice - 1) * shared->product.n * sums_ld(&shared->product);
}

static struct product slice_of(const struct shared_job *shared, int slice)
{
    struct product product = shared->product;
    const ptrdiff_t first = product.k * slice / shared->job.slices & -SHORT_SUM;
    if (slice + 1 < shared->job.slices)
        product.k = product.k * (slice + 1) / shared->job.slices & -SHORT_SUM;
    product.k -= first;
    product.a = from(product.a, 0, first);
    product.b = from(product.b, first, 0);
    if (slice > 0) {
        product.beta = (struct scalar){0, 0};
        product.c = sums_of(shared, slice);
        product.ldc = sums_ld(&product);
    }
    return product;
}

static void multiply_piece(const void *context, int part, int piece)
{
    const struct shared_job *shared = context;
    struct job job = shared->job;
    const struct product product = job.slices > 1 ? slice_of(shared, part / job.regions) : shared->product;
    job.product = &product;
    struct region region = {{0, product.m}, {0, product.n}};
    region = share_of(&job, region, part % job.regions, job.regions, false);
    region = share_of(&job, region, piece, job.pieces, true);
    if (area(product.shape, region) > 0)
        multiply_region(&job, region);
}

static void multiply_in_parts(const struct job *job)
{
    struct shared_job shared = {*job, *job->product, NULL};
    if (job->slices > 1) {
        shared.sums =
            workspace(SLICES_SUMS, (size_t)((job->slices - 1) * shared.product.n * sums_ld(&shared.product)));
        shared.job.slices = shared.sums ? job->slices : 1;
    }
    pool_run(multiply_piece, &shared, job->regions * shared.job.slices, job->pieces);
    for (int slice = 1; slice < shared.job.slices; slice++)
        add_sums(job, sums_of(&shared, slice), sums_ld(&shared.product));
}

void multiply_planned(struct product *product, enum sharing sharing)
{
    const struct region all = {{0, product->m}, {0, product->n}};
    if (product->m == 0 || product->n == 0)
        return;
    if (product->k == 0 || equals(product->alpha, 0)) {
        if (!equals(product->beta, 1))
            scale_region(&(struct job){.product = product, .kernel = kernel_for(product)}, all);
        return;
    }
    forget_idle_strides(product);
    struct job job;
    plan_job(&job, product, sharing);
    if (job.regions * job.slices == 1)
        multiply_region(&job, all);
    else
        multiply_in_parts(&job);
}

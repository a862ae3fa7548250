/* Sharing a product among threads.
 *
 * C is cut into regions of equal work, and each thread computes one from start to finish with its own packed
 * blocks. If C is small, k is cut too, which is split-K, and the partial Cs are added afterwards, in order.
 * So threads never wait for each other, and no sum's order depends on their timing. */
#include "src/cpu/gemm.h"
#include "src/cpu/loops.h"
#include "src/cpu/threads.h"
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

/* Where to cut one side of the region, in steps of `unit`, so that the first piece is nearest to `wanted` in
 * area. Each piece keeps at least one unit. */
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
 * the more columns there are, the less that packing matters. loops.c cuts a region's rows into blocks anyway,
 * so for pieces that is nearly free, until they are very flat. */
static bool prefers_rows(const struct plan *plan, struct region region, bool into_pieces)
{
    enum { LONG_COLUMN = 16384, FOR_EACH_COLUMN = 128 };
    const ptrdiff_t rows = length(region.rows), columns = length(region.columns);
    if (into_pieces)
        return (rows >= 2 * LEAST_PIECE && 4 * rows >= columns) || rows >= min(columns, TALL_REGION);
    if (rows >= 2 * TALL_REGION && plan->product->k >= TALL_REGION)
        return true;
    return rows >= columns && rows * (plan->product->k + 8) >= max(LONG_COLUMN, FOR_EACH_COLUMN * columns);
}

/* The threads' regions are equal: the count and the region are halved together until one is left. But each
 * piece is half of what remains, which is guided self-scheduling. So with few pieces the last are small, and
 * all threads finish together, though some run on slower cores. */
static struct region share_of(const struct plan *plan, struct region region, int number, int count,
                              bool into_pieces)
{
    const struct product *product = plan->product;
    const ptrdiff_t line = CACHE_LINE / element_bytes(product->precision);
    const ptrdiff_t row_unit = into_pieces ? max(line, over_width(product, plan->kernel->mr)) : line;
    const ptrdiff_t column_unit = plan->form == SWAPPED ? line : plan->kernel->nr;
    while (count > 1) {
        const ptrdiff_t rows = length(region.rows), columns = length(region.columns);
        const bool cut_rows =
            rows >= 2 * row_unit && (prefers_rows(plan, region, into_pieces) || columns < 2 * column_unit);
        if (!cut_rows && columns < 2 * column_unit)
            return number == 0 ? region : (struct region){0};
        const int first_count = into_pieces ? 1 : count / 2;
        const ptrdiff_t wanted = area(product->shape, region) / (into_pieces ? 2 : count) * first_count;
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

static void multiply_region(const struct plan *plan, struct region region)
{
    const struct product *product = plan->product;
    if (plan->form != OUTER_PRODUCT) {
        if ((plan->form == SWAPPED ? multiply_swapped : multiply_by_dots)(plan, region))
            return;
        /* Only the plain outer product can do without memory. */
        const struct plan plain =
            serial_plan(product, plan->kernel, plan->tuned, OUTER_PRODUCT, plan->tuned->kc);
        multiply_blocked(&plain, region);
        return;
    }
    const ptrdiff_t last = product->m - plan->edge;
    if (region.rows.end > last && multiply_edge(plan, (struct region){{last, product->m}, region.columns}))
        region.rows.end = last;
    multiply_blocked(plan, region);
}

struct shared_plan {
    struct plan plan;
    struct product product;
    char *partials; /* of every split but the first, which goes straight into C */
};

static char *partial_c(const struct shared_plan *shared, int split)
{
    return shared->partials + (split - 1) * shared->product.n * split_k_ld(&shared->product);
}

static struct product split_of(const struct shared_plan *shared, int split)
{
    struct product product = shared->product;
    const ptrdiff_t first = product.k * split / shared->plan.k_splits & -SEQUENTIAL_K;
    if (split + 1 < shared->plan.k_splits)
        product.k = product.k * (split + 1) / shared->plan.k_splits & -SEQUENTIAL_K;
    product.k -= first;
    product.a = from(product.a, 0, first);
    product.b = from(product.b, first, 0);
    if (split > 0) {
        product.beta = (struct scalar){0, 0};
        product.c = partial_c(shared, split);
        product.ldc = split_k_ld(&product);
    }
    return product;
}

static void multiply_piece(const void *context, int part, int piece)
{
    const struct shared_plan *shared = context;
    struct plan plan = shared->plan;
    const struct product product =
        plan.k_splits > 1 ? split_of(shared, part / plan.regions) : shared->product;
    plan.product = &product;
    struct region region = {{0, product.m}, {0, product.n}};
    region = share_of(&plan, region, part % plan.regions, plan.regions, false);
    region = share_of(&plan, region, piece, plan.pieces, true);
    if (area(product.shape, region) > 0)
        multiply_region(&plan, region);
}

static void multiply_in_parts(const struct plan *plan)
{
    struct shared_plan shared = {*plan, *plan->product, NULL};
    if (plan->k_splits > 1) {
        shared.partials = workspace(
            SPLIT_K_C, (size_t)((plan->k_splits - 1) * shared.product.n * split_k_ld(&shared.product)));
        shared.plan.k_splits = shared.partials ? plan->k_splits : 1;
    }
    pool_run(multiply_piece, &shared, plan->regions * shared.plan.k_splits, plan->pieces);
    for (int split = 1; split < shared.plan.k_splits; split++)
        add_partial_c(plan, partial_c(&shared, split), split_k_ld(&shared.product));
}

void multiply_planned(struct product *product, enum sharing sharing)
{
    const struct region all = {{0, product->m}, {0, product->n}};
    if (product->m == 0 || product->n == 0)
        return;
    if (product->k == 0 || equals(product->alpha, 0)) {
        if (!equals(product->beta, 1))
            scale_region(&(struct plan){.product = product, .kernel = kernel_for(product, USUAL)}, all);
        return;
    }
    forget_idle_strides(product);
    struct plan plan;
    plan_product(&plan, product, sharing);
    if (plan.regions * plan.k_splits == 1)
        multiply_region(&plan, all);
    else
        multiply_in_parts(&plan);
}

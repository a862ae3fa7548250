/* Vectors along m, a few steps of depth at a time: blocks that need no panels.
 *
 * Either k is that short, and a block of A stays in L1 while C streams past. Or C has only a few columns, and
 * stays in L1 while A streams past, a few columns at a time. */
#include "src/cpu/engine.h"
#include "src/cpu/multiply.h"
#include "src/cpu/workspace.h"

/* A larger C comes from memory, and slowly if its columns are cut into blocks. Tiles cut none. */
enum { CACHED_C = 4 << 20 };

bool multiply_by_columns(const struct job *job, struct region region)
{
    if (job->product->a.down != job->kernel->real_bytes) /* The plan was for Cᵀ, which found no memory. */
        return false;
    struct product part = part_of(job->product, region);
    for (ptrdiff_t left = part.k; left > 0; left -= MOST_SHALLOW) {
        part.k = min(left, MOST_SHALLOW);
        multiply_as_block(job->kernel, &part, part.m >= job->kernel->lanes);
        part.a = from(part.a, 0, part.k);
        part.b = from(part.b, part.k, 0);
        part.beta.re = 1;
    }
    return true;
}

/* A shallow panel is so small that packing it would be all overhead, and a few columns would not repay that.
 * So A is packed as whole blocks, which can also be cut into taller tiles. */
static bool has_tiny_panels(const struct kernel *kernel, const struct product *product)
{
    enum { TINY_PANEL = 1024 };
    return product->a.down != kernel->real_bytes && product->n <= 2 * kernel->nr &&
           kernel->mr * product->k * kernel->real_bytes <= TINY_PANEL;
}

bool multiply_short_sums(const struct job *job, struct region region)
{
    const struct kernel *kernel = job->kernel;
    const ptrdiff_t real = kernel->real_bytes, m = length(region.rows), k = job->product->k;
    if (!is_real_and_whole(job->product))
        return false;
    const struct product whole = part_of(job->product, region);
    if (turns_in_registers(kernel, &whole)) {
        kernel->multiply_turning(&whole);
        return true;
    }
    if (!(repays_columns(kernel, &whole) || has_tiny_panels(kernel, &whole)) ||
        (m * k * real > SMALL_A && m * length(region.columns) * real > CACHED_C))
        return false;
    const ptrdiff_t mc = m * k * real <= SMALL_A ? m : SMALL_A / (k * real);
    const ptrdiff_t ld = (mc + 3 * kernel->lanes) & -kernel->lanes; /* for what next_block adds */
    const bool in_place = job->product->a.down == real;
    char *packed = in_place ? NULL : workspace(PACKED_BLOCKS, (size_t)(ld * k * real));
    if (!in_place && !packed)
        return false;
    for (struct range rows = {0, region.rows.first}; rows.end < region.rows.end;) {
        rows = next_block(rows.end, region.rows.end, mc, kernel->lanes);
        struct product part = part_of(job->product, (struct region){rows, region.columns});
        if (packed) {
            kernel->pack(packed, ld, &part.a, part.m, k);
            part.a = (struct matrix){packed, real, ld * real};
        }
        multiply_in_place(kernel, &part);
    }
    return true;
}

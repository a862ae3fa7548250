/* A launch is bound by three things: the work that the busiest SM must get through, the chain of waits in
 * each work-group, and the traffic to L2 and memory. They overlap, though never perfectly. */
#include "src/opencl/cost.h"

#include <math.h>

static const struct prices *prices_of(const struct cost_model *model, const struct tiling *tiling,
                                      enum precision precision, struct constraints constraints)
{
    if (!is_tensor(tiling->kind))
        return &model->prices[tiling->kind == WGMMA ? BY_WGMMA : BY_GEMV];
    const int copies = copies_of(tiling, constraints);
    if (precision == PRECISION_H)
        return &model->prices[copies == PAIR_COPIES ? HALF_PAIRS : copies ? NARROW_HALVES : HALVES];
    return &model->prices[(real_bytes_of(precision) == 8 ? DOUBLES : FLOATS) + (copies != 0)];
}

/* Two activities that run side by side take the longer one's time, and a `share` of the other's when they are
 * equal. That share fades as they differ. */
static double overlapped(double x, double y, double share)
{
    const double longer = fmax(x, y), shorter = fmin(x, y);
    return longer > 0 ? longer + share * shorter * shorter / longer : 0;
}

/* What a work-group does in one iteration, and once, in microseconds: as work, and as the least time that it
 * takes. */
struct pace {
    double iteration_work, iteration_wait, fixed_work, fixed_wait;
};

static double straddling(const struct cost_model *model, const struct tiling *tiling,
                         const struct matrix *operand)
{
    return tiling->kind == WGMMA && operand->ld % 64 != 0 ? model->straddling : 1;
}

/* Only the kernels for a small k and wgmma have an epilogue of their own for beta = 0. */
static double epilogue_price(const struct cost_model *model, const struct prices *price,
                             const struct tiling *tiling, const struct product *product)
{
    if (reads_c(product))
        return price->update;
    return tiling->kind == TENSOR_SMALL_K || tiling->kind == WGMMA ? price->store
                                                                   : price->update * model->write_only;
}

/* Of a tile. An SM has quick access to half of the 50 MB of L2, and what does not fit comes from memory. */
static double latency(const struct cost_model *model, const struct product *product)
{
    static const double L2_BYTES = 25e6;
    const double bytes =
        (double)(product->m + product->n) * (double)product->k * element_bytes(product->precision);
    return model->l2_latency + model->memory_latency * fmax(0, 1 - L2_BYTES / bytes);
}

static struct pace pace_of(const struct cost_model *model, const struct tiling *tiling,
                           const struct product *product, struct constraints constraints)
{
    const struct prices *price = prices_of(model, tiling, product->precision, constraints);
    const double parts = parts_of(product->precision), depth = tiling->footprint.depth;
    const double rows = tiling->shape.rows * parts, columns = tiling->shape.columns * parts;
    const double warps = tiling->shape.items / 32.0;
    const double fragments = is_tensor(tiling->kind) ? warps * (tiling->warp_rows + tiling->warp_columns) : 0;
    const double copies =
        rows * straddling(model, tiling, &product->a) + columns * straddling(model, tiling, &product->b);
    const double iteration = 1e-6 * depth *
                             overlapped(rows * columns * price->multiply,
                                        fragments * price->fragment + copies * price->copy, model->issuing);
    const bool unaligned = tiling->kind == WGMMA && product->c.ld % 8 != 0;
    const double update = 1e-6 * rows * columns * epilogue_price(model, price, tiling, product) *
                          (unaligned ? model->unaligned_c : 1);
    const double alone = tiling->kind == WGMMA ? 0 : model->single_warp * 4 / fmax(warps, 4);
    const double in_flight = fmax(1, tiling->footprint.stages - 1);
    return (struct pace){iteration,
                         price->iteration + fmax(iteration * alone, latency(model, product) / in_flight),
                         update + (unaligned ? model->unaligned_wait : 0), price->start + update * alone};
}

/* The share of an overlap that is lost between an SM's tasks, for want of other work-groups on it. wgmma
 * overlaps its own phases. */
static double exposure(const struct cost_model *model, const struct tiling *tiling, double tasks,
                       struct constraints constraints)
{
    const double together =
        fmax(1, fmin(occupancy(tiling, constraints), ceil(tasks / (double)constraints.sms)));
    return tiling->kind == WGMMA || tasks <= (double)constraints.sms
               ? 0
               : model->low_occupancy / (together * together);
}

/* Of so many tasks of this depth. */
static double task_cost(const struct cost_model *model, const struct tiling *tiling, struct pace pace,
                        double tasks, double depth, struct constraints constraints)
{
    const double iterations = ceil(depth / tiling->footprint.depth),
                 each = ceil(tasks / (double)constraints.sms);
    const double work = each * (iterations * pace.iteration_work + pace.fixed_work);
    const double waits =
        ceil(each / occupancy(tiling, constraints)) * (iterations * pace.iteration_wait + pace.fixed_wait);
    return overlapped(work, waits, model->waiting + exposure(model, tiling, tasks, constraints));
}

/* A tile is fetched in runs: its depth, or else its width. */
static double traffic(const struct cost_model *model, const struct tiling *tiling,
                      const struct product *product, const struct matrix *operand, size_t length, int width)
{
    const double bytes = element_bytes(product->precision);
    return (double)length * (double)product->k *
           (bytes + model->short_run / (operand->k_major ? tiling->footprint.depth : width));
}

static double memory_cost(const struct cost_model *model, const struct tiling *tiling,
                          const struct product *product)
{
    const double of_c = (1 + reads_c(product)) * (double)product->m * (double)product->n *
                        (element_bytes(product->precision) + model->short_run / tiling->shape.rows);
    return 1e-6 * model->memory_byte * (double)product->count *
           (of_c + traffic(model, tiling, product, &product->a, product->m, tiling->shape.rows) +
            traffic(model, tiling, product, &product->b, product->n, tiling->shape.columns));
}

/* For each step of k, in a tile with so many rows or columns of the operand. TMA's runs cost nothing. */
static double l2_price(const struct cost_model *model, const struct tiling *tiling,
                       const struct product *product, const struct matrix *operand, size_t width)
{
    const double runs = operand->k_major ? (double)width / tiling->footprint.depth : 1;
    return model->l2_byte * (double)width * element_bytes(product->precision) +
           (tiling->kind == WGMMA ? 0 : model->l2_run * runs);
}

/* All the tiles pass through the L2 cache, whose bandwidth the SMs share. A whole row or column of blocks
 * asks for the same tile, and those requests queue: that is what a long, thin C of small blocks pays. */
static double l2_cost(const struct cost_model *model, const struct tiling *tiling,
                      const struct product *product, struct split_k split)
{
    const size_t rows = (size_t)tiling->shape.rows, columns = (size_t)tiling->shape.columns;
    const double step = l2_price(model, tiling, product, &product->a, smaller(product->m, rows)) +
                        l2_price(model, tiling, product, &product->b, smaller(product->n, columns));
    const size_t sharers = larger(ceil_div(product->m, rows), ceil_div(product->n, columns));
    const size_t iterations =
        ceil_div(split.whole_blocks ? product->k : split.depth, (size_t)tiling->footprint.depth);
    return 1e-6 * (step * (double)(split.whole_blocks + split.split_blocks) * (double)product->k +
                   model->contention * (double)sharers * (double)iterations);
}

static double reduction_cost(const struct cost_model *model, const struct tiling *tiling,
                             const struct product *product, struct split_k split)
{
    if (split.split_blocks == 0)
        return 0;
    const double splits = (double)split.splits,
                 bytes = 1e-6 * model->partial_byte * (double)partial_bytes(product, tiling->shape, split);
    if (split.fused_reduction) { /* It reads four splits of four elements at once. */
        const double passes = ceil((double)partials_each(product, tiling->shape) / (4 * tiling->shape.items));
        return bytes + model->arrival + passes * (ceil(splits / 4) + 1) * model->fused_reads;
    }
    return bytes + model->reduction_launch + model->partial_latency * splits;
}

double gemm_cost(const struct cost_model *model, const struct tiling *tiling, const struct product *product,
                 struct split_k split, struct constraints constraints)
{
    const struct pace pace = pace_of(model, tiling, product, constraints);
    const double passes = product->flags & ADD_SWAPPED ? 2 : 1;
    const double tasks =
        task_cost(model, tiling, pace, (double)split.whole_blocks, passes * (double)product->k, constraints) +
        task_cost(model, tiling, pace, (double)(split.split_blocks * split.splits),
                  passes * (double)split.depth, constraints);
    const double memory = memory_cost(model, tiling, product);
    const double on_chip = overlapped(tasks, passes * l2_cost(model, tiling, product, split), model->sharing);
    return overlapped(on_chip, memory,
                      model->streaming + exposure(model, tiling, (double)task_count(split), constraints)) +
           reduction_cost(model, tiling, product, split) + (tiling->kind == WGMMA ? model->tensor_maps : 0);
}

/* Each is read once and written once. */
double padding_cost(double halves)
{
    return LAUNCH_COST + 1e-6 * fitted_model.memory_byte * 2 * sizeof(cl_half) * halves;
}

/* A job is bound by three things: the work that the busiest multiprocessor must get through, the chain of
 * waits in each work-group, and the traffic to memory. They overlap, though never perfectly.
 *
 * The numbers were fitted to timings of every tiling and split on random shapes, on an H100. */
#include "src/opencl/cost.h"

#include <math.h>

struct prices {
    /* Picoseconds of one multiprocessor: for a multiply-add; and for a real number that is loaded into a
     * fragment, copied to local memory, or updated in C. */
    double multiply, fragment, copy, update;
    double start, turn; /* microseconds that a work-group waits: once, and in each turn of its loop */
};

enum {
    DOUBLES,
    NARROW_DOUBLES,
    FLOATS,
    NARROW_FLOATS,
    HALVES,
    HALF_PAIRS,
    NARROW_HALVES,
    BY_WGMMA,
    BY_VECTOR,
    METHODS
};

static const struct prices prices[METHODS] = {
    [DOUBLES] = {3.79, 15.4, 110, 294, 2.12, 0.0405},
    [NARROW_DOUBLES] = {3.91, 26.1, 93, 325, 2.03, 0.0832},
    [FLOATS] = {3.61, 15.1, 54.4, 215, 2.76, 0.115},
    [NARROW_FLOATS] = {4.2, 9.63, 83.7, 191, 2.8, 0.263},
    [HALVES] = {0.222, 8.13, 28.1, 180, 1.18, 0.0299},
    [HALF_PAIRS] = {0.355, 7.25, 41.2, 177, 1.55, 0.127},
    [NARROW_HALVES] = {0.278, 14, 45.2, 226, 2.55, 0.273},
    [BY_WGMMA] = {0.286, 0, 21.4, 90.9, 1.99, 0.0301},
    [BY_VECTOR] = {0, 0, 31.8, 100, 0.798, 0.427},
};

static const struct {
    double memory_wait;   /* µs, shared among the tiles that are on their way */
    double lone_warp;     /* a lone warp's pace, against its share of a full multiprocessor's */
    double warp_start;    /* µs of work for each warp to find its place */
    double memory_byte;   /* ps for each byte of traffic */
    double short_run;     /* bytes that each run of an operand wastes */
    double maps;          /* µs to make wgmma's tensor maps */
    double straddling;    /* factor on its copies of lines that straddle 128 bytes */
    double by_hand;       /* factor on its update of an unaligned C */
    double hand_wait;     /* µs that wgmma waits for each block of an unaligned C */
    double count;         /* µs for a slice to learn that it is the last */
    double round;         /* µs for each round of reads that it then makes */
    double sum_byte;      /* ps for each byte of the slices' sums */
    double sum_wait;      /* µs for each sum that a work-item of add_slices reads */
    double adding_launch; /* µs to launch add_slices: from 6 to 10, with the host */
    double issuing;       /* overlap of multiplying and loading: see `overlapped` */
    double waiting;       /* of work and waits */
    double streaming;     /* of both and the traffic */
} hopper = {
    .memory_wait = 0.251,
    .lone_warp = 0.517,
    .warp_start = 0.0335,
    .memory_byte = 0.279,
    .short_run = 20.5,
    .maps = 1.51,
    .straddling = 1.63,
    .by_hand = 1.66,
    .hand_wait = 1.9,
    .count = 1.54,
    .round = 0.327,
    .sum_byte = 0.331,
    .sum_wait = 0.0741,
    .adding_launch = 7.5,
    .issuing = 0.186,
    .waiting = 0.377,
    .streaming = 0.345,
};

static const struct prices *prices_of(const struct tiling *tiling, enum precision precision,
                                      struct terms terms)
{
    if (!is_tensor(tiling->kind))
        return &prices[tiling->kind == WGMMA ? BY_WGMMA : BY_VECTOR];
    const int copies = copies_of(tiling, terms);
    if (precision == PRECISION_H)
        return &prices[copies == PAIR_COPIES ? HALF_PAIRS : copies ? NARROW_HALVES : HALVES];
    return &prices[(real_bytes_of(precision) == 8 ? DOUBLES : FLOATS) + (copies != 0)];
}

/* Two activities that run side by side take the longer one's time, and a `share` of the other's when they are
 * equal. That share fades as they differ. */
static double overlapped(double x, double y, double share)
{
    const double longer = fmax(x, y), shorter = fmin(x, y);
    return longer > 0 ? longer + share * shorter * shorter / longer : 0;
}

/* What a work-group does in one turn, and once, in microseconds: as work, and as the least time that it
 * takes. */
struct pace {
    double turn_work, turn_wait, fixed_work, fixed_wait;
};

static double straddling(const struct tiling *tiling, const struct matrix *operand)
{
    return tiling->kind == WGMMA && operand->ld % 64 != 0 ? hopper.straddling : 1;
}

static struct pace pace_of(const struct tiling *tiling, const struct product *product, struct terms terms)
{
    const struct prices *price = prices_of(tiling, product->precision, terms);
    const double parts = parts_of(product->precision), depth = tiling->footprint.depth;
    const double rows = tiling->shape.rows * parts, columns = tiling->shape.columns * parts;
    const double warps = tiling->shape.items / 32.0;
    const double fragments = is_tensor(tiling->kind) ? warps * (tiling->warp_rows + tiling->warp_columns) : 0;
    const double copies = rows * straddling(tiling, &product->a) + columns * straddling(tiling, &product->b);
    const double turn = 1e-6 * depth *
                        overlapped(rows * columns * price->multiply,
                                   fragments * price->fragment + copies * price->copy, hopper.issuing);
    const bool by_hand = tiling->kind == WGMMA && product->c.ld % 8 != 0;
    const double update = 1e-6 * rows * columns * price->update * (by_hand ? hopper.by_hand : 1);
    const double alone = tiling->kind == WGMMA ? 0 : hopper.lone_warp * 4 / fmax(warps, 4);
    const double in_flight = fmax(1, tiling->footprint.stages - 1);
    return (struct pace){turn, price->turn + fmax(turn * alone, hopper.memory_wait / in_flight),
                         update + warps * hopper.warp_start + (by_hand ? hopper.hand_wait : 0),
                         price->start + update * alone};
}

/* Of so many tasks of this depth. */
static double task_cost(const struct tiling *tiling, struct pace pace, double tasks, double depth,
                        double units)
{
    const double turns = ceil(depth / tiling->footprint.depth), each = ceil(tasks / units);
    const double work = each * (turns * pace.turn_work + pace.fixed_work);
    const double waits = ceil(each / tiling->resident) * (turns * pace.turn_wait + pace.fixed_wait);
    return overlapped(work, waits, hopper.waiting);
}

/* A tile is fetched in runs: its depth, or else its width. */
static double traffic(const struct tiling *tiling, const struct product *product,
                      const struct matrix *operand, size_t length, int width)
{
    const double bytes = element_bytes(product->precision);
    return (double)length * (double)product->k *
           (bytes + hopper.short_run / (operand->along_k ? tiling->footprint.depth : width));
}

static double memory_cost(const struct tiling *tiling, const struct product *product)
{
    const double of_c = 2 * (double)product->m * (double)product->n *
                        (element_bytes(product->precision) + hopper.short_run / tiling->shape.rows);
    return 1e-6 * hopper.memory_byte * (double)product->count *
           (of_c + traffic(tiling, product, &product->a, product->m, tiling->shape.rows) +
            traffic(tiling, product, &product->b, product->n, tiling->shape.columns));
}

static double adding_cost(const struct tiling *tiling, const struct product *product, struct split split,
                          size_t units)
{
    if (split.shared == 0)
        return 0;
    const double slices = (double)split.slices,
                 bytes = 1e-6 * hopper.sum_byte * (double)sum_bytes(product, tiling->shape, split);
    if (split.adds_itself) { /* It reads four slices of four elements at once. */
        const double passes = ceil((double)sums_each(product, tiling->shape) / (4 * tiling->shape.items));
        return bytes + hopper.count + passes * (ceil(slices / 4) + 1) * hopper.round;
    }
    return bytes + hopper.adding_launch +
           hopper.sum_wait * slices /
               (has_many_slices(product, tiling->shape, split, units) ? SLICE_LANES : 1);
}

double job_cost(const struct tiling *tiling, const struct product *product, struct split split,
                struct terms terms)
{
    const struct pace pace = pace_of(tiling, product, terms);
    const double units = (double)terms.units, passes = product->flags & ADD_SWAPPED ? 2 : 1;
    const double tasks =
        task_cost(tiling, pace, (double)split.whole, passes * (double)product->k, units) +
        task_cost(tiling, pace, (double)(split.shared * split.slices), passes * (double)split.depth, units);
    const double memory = memory_cost(tiling, product);
    return overlapped(tasks, memory, hopper.streaming) + adding_cost(tiling, product, split, terms.units) +
           (tiling->kind == WGMMA ? hopper.maps : 0);
}

/* Each is read once and written once. */
double padding_cost(double halves)
{
    return LAUNCH_COST + 1e-6 * hopper.memory_byte * 2 * sizeof(cl_half) * halves;
}

/* The cost model: how long a launch takes on Hopper, in microseconds beyond an empty one. Only comparisons
 * matter. cost.c has its formulas, and cost_constants.c the numbers that `make fit-cost` found for them. */
#ifndef MMULT_OPENCL_COST_H
#define MMULT_OPENCL_COST_H

#include "src/opencl/tilings.h"

/* Of each launch after a call's first. */
static const double LAUNCH_COST = 5;

/* The kernels that differ in their prices: mma.sync for each type and width of copy, wgmma, and GEMV. */
enum method {
    DOUBLES,
    NARROW_DOUBLES,
    FLOATS,
    NARROW_FLOATS,
    HALVES,
    HALF_PAIRS,
    NARROW_HALVES,
    BY_WGMMA,
    BY_GEMV,
    METHODS
};

struct prices {
    /* Picoseconds of one SM: for a multiply-add; and for a real number that is loaded into a fragment, copied
     * to local memory, updated in C, or with beta = 0 only stored there. */
    double multiply, fragment, copy, update, store;
    double start, iteration; /* µs that a work-group waits: once, and in each iteration of its mainloop */
};

/* Nothing but doubles, so that the fit can treat it as an array. */
struct cost_model {
    struct prices prices[METHODS];
    double l2_latency;      /* µs, shared among the pipeline stages that are in flight */
    double memory_latency;  /* µs more for a tile that misses L2 */
    double single_warp;     /* a warp's speed alone, against its share of a full SM's */
    double write_only;      /* factor on an update with beta = 0, in a kernel that has no epilogue for that */
    double memory_byte;     /* ps for each byte of traffic */
    double l2_byte;         /* ps for each byte of the tiles */
    double l2_run;          /* ps for each contiguous run of them */
    double contention;      /* ps for each work-group that asks for the same tile */
    double short_run;       /* bytes that each contiguous run of an operand wastes */
    double tensor_maps;     /* µs to make wgmma's */
    double straddling;      /* factor on its loads of lines that straddle 128 bytes */
    double unaligned_c;     /* factor on its epilogue, when TMA cannot serve */
    double unaligned_wait;  /* µs that it then waits for each block */
    double arrival;         /* µs for a split to learn that it is the last */
    double fused_reads;     /* µs for each batch of reads that it then makes */
    double partial_byte;    /* ps for each byte of partial sums */
    double partial_latency; /* µs for each split, in the separate reduction */
    double reduction_launch; /* µs to launch that: from 5 to 10, with the host */
    double issuing;          /* overlap of multiplying and loading: see `overlapped` */
    double waiting;          /* of work and waits */
    double sharing;          /* of both and the L2 traffic */
    double low_occupancy;    /* added to `waiting` and `streaming` with one work-group on an SM */
    double streaming;        /* of all those and the traffic to memory */
};

extern const struct cost_model fitted_model;

double gemm_cost(const struct cost_model *model, const struct tiling *tiling, const struct product *product,
                 struct split_k split, struct constraints constraints);

/* Of copying so many halves to aligned lines. */
double padding_cost(double halves);

#endif

/* Written by `make fit-cost`, from timings on: NVIDIA H100 80GB HBM3, driver 580.178.04.
 * cost.h says what each number means. */
#include "src/opencl/cost.h"

const struct cost_model fitted_model = {
    /* multiply, fragment, copy, update, store, start, iteration */
    .prices[DOUBLES] = {3.82, 15.7, 76.3, 188, 111, 0.925, 0.00268},
    .prices[NARROW_DOUBLES] = {4.16, 33.5, 50, 192, 124, 0.738, 0.0505},
    .prices[FLOATS] = {4.02, 23.8, 28.7, 84.7, 33.6, 1.04, 0.00731},
    .prices[NARROW_FLOATS] = {4.68, 35.1, 38.4, 98.5, 60.2, 0.929, 0.0345},
    .prices[HALVES] = {0.444, 2.94, 22.5, 122, 80.8, 0.927, 0.00407},
    .prices[HALF_PAIRS] = {0.933, 9.18, 28.4, 130, 93.1, 0.905, 0.0602},
    .prices[NARROW_HALVES] = {1.41, 20.9, 19.9, 114, 73.7, 1.35, 0.14},
    .prices[BY_WGMMA] = {0.272, 0, 17.7, 69.3, 45.3, 1.74, 0.00542},
    .prices[BY_GEMV] = {0, 0, 61.7, 100, 50, 0.999, 0.0743},
    .memory_latency = 0.226,
    .single_warp = 0.621,
    .write_only = 0.877,
    .memory_byte = 0.334,
    .l2_byte = 0.0983,
    .l2_run = 6.64,
    .contention = 425,
    .short_run = 8.65,
    .tensor_maps = 0.766,
    .straddling = 1.58,
    .unaligned_c = 1.56,
    .unaligned_wait = 0.73,
    .arrival = 1.65,
    .fused_reads = 0.275,
    .partial_byte = 0.395,
    .partial_latency = 0.0113,
    .reduction_launch = 4.9,
    .issuing = 0.106,
    .waiting = 0.458,
    .sharing = 0.0896,
    .low_occupancy = 0.0981,
    .streaming = 0.295,
};

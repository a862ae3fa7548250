/* Written by `make fit-cost`, from timings on: NVIDIA H100 80GB HBM3, driver 580.178.04.
 * cost.h says what each number means. */
#include "src/opencl/cost.h"

const struct cost_model fitted_model = {
    /* multiply, fragment, copy, update, store, start, iteration */
    .prices[DOUBLES] = {3.78, 18.5, 70, 187, 102, 0.911, 0.0024},
    .prices[NARROW_DOUBLES] = {4.13, 34.2, 50.5, 187, 135, 0.724, 0.0389},
    .prices[FLOATS] = {4.02, 23.8, 30.4, 83, 32.5, 0.955, 0.0159},
    .prices[NARROW_FLOATS] = {4.53, 32.6, 39.7, 106, 60.7, 0.81, 0.0782},
    .prices[HALVES] = {0.458, 3.71, 21.4, 124, 77.3, 0.891, 0.00299},
    .prices[HALF_PAIRS] = {0.949, 10.3, 26.9, 122, 75.2, 0.786, 0.0437},
    .prices[NARROW_HALVES] = {1.55, 18.4, 26.3, 102, 64.5, 1.39, 0.0981},
    .prices[BY_WGMMA] = {0.277, 0, 18.3, 69.9, 44.5, 1.75, 0.00298},
    .prices[BY_GEMV] = {0, 0, 52.1, 100, 50, 1.02, 0.0428},
    .memory_latency = 0.221,
    .single_warp = 0.622,
    .write_only = 0.837,
    .memory_byte = 0.348,
    .l2_byte = 0.0925,
    .l2_run = 7.91,
    .contention = 386,
    .short_run = 9.29,
    .tensor_maps = 0.69,
    .straddling = 1.57,
    .unaligned_c = 1.7,
    .unaligned_wait = 0.684,
    .arrival = 1.64,
    .fused_reads = 0.272,
    .partial_byte = 0.412,
    .partial_latency = 0.00958,
    .reduction_launch = 4.76,
    .issuing = 0.0896,
    .waiting = 0.543,
    .sharing = 0.0799,
    .low_occupancy = 0.161,
    .streaming = 0.267,
};
